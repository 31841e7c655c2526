import pickle
from typing import Literal

import pytest
from pydantic import Field, model_validator

from transcouplet.errors import InputError
from transcouplet.form.text import describe_line
from transcouplet.messages import localize
from transcouplet.schema import MAX_REPORTED_ERRORS, StrictConfig


class Section(StrictConfig):
    line: str

    @model_validator(mode="after")
    def reject_empty_line(self):
        if not self.line:
            raise InputError("form.empty_line", **describe_line(None))
        return self


class Config(StrictConfig):
    n: int = Field(1, ge=1, le=50)
    rate: float = 1.0
    tones: Literal["modern", "none"] = "none"
    words: tuple[str, ...] = Field((), max_length=1)
    section: Section | None = None


def get_parse_error(values, schema=Config):
    with pytest.raises(InputError) as raised:
        schema.parse(values)
    return raised.value


@pytest.mark.parametrize(
    ("values", "english", "chinese"),
    [
        ({"n": 51}, "n: Input should be less than or equal to 50, got 51.", "不能大于 50"),
        ({"n": "x"}, "n: Input should be a valid integer, got 'x'.", "应为整数"),
        ({"rate": float("nan")}, "rate: Input should be a finite number, got nan.", "有限"),
        ({"tones": "old"}, "one of 'modern', 'none', got 'old'.", "可选值为 'modern', 'none'"),
        ({"words": "山"}, "words: Input should be a valid list, got '山'.", "应为列表"),
        ({"words": ["山", "水"]}, "a length of at most 1", "长度不能超过 1"),
        ({"m": 1, "n": 0}, "got 0. m: unknown key.", "不能小于 1。m：没有这个参数。"),
        ({"section": {}}, "section.line: required key is missing.", "缺少必填参数 section.line"),
        ({"section": {"line": ""}}, "section: The line is empty", "section：联句为空"),
        ([], "Input should be a valid dictionary, got [].", "输入 [] 无效"),
    ],
)
def test_parse_names_parameter_and_value_in_both_languages(values, english, chinese):
    error = pickle.loads(pickle.dumps(get_parse_error(values)))
    assert english in str(error)
    assert chinese in localize(error.message, "zh")


def test_parse_keeps_code_of_top_level_validator():
    assert get_parse_error({"line": ""}, Section).code == "form.empty_line"


def test_parse_bounds_message_for_large_input():
    error = get_parse_error({"n": "x" * 10_000, **dict.fromkeys(map(str, range(1000)))})
    assert str(error).count("unknown key") == MAX_REPORTED_ERRORS - 1
    assert len(str(error)) < 300
