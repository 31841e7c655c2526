import pytest

from transcouplet.corpus.lines import read_reference_split, read_source_lines, read_system_outputs
from transcouplet.errors import InputError

LINES = ["半枕松声入晚钟", "煮茗，方知夜已深"]


@pytest.fixture
def write_file(tmp_path):
    def write_text(text, name="lines.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write_text


@pytest.mark.parametrize("number", ["", "1. ", "2、", "（3）", "4\t", "5,", "⑥", "七、", "- "])
def test_read_source_lines_removes_row_numbers(write_file, number):
    assert read_source_lines(write_file("".join(f"{number}{line}\n" for line in LINES))) == LINES


@pytest.mark.parametrize(
    ("header", "template"),
    [("序号,上联", "1,{}"), ("upper;id", "{};1.0"), ("id,line,date", '"1","{}","2024-02-10"')],
)
def test_read_source_lines_selects_the_chinese_column(write_file, header, template):
    path = write_file("\n".join([header, *map(template.format, LINES)]))
    assert read_source_lines(path) == ["", *LINES]


@pytest.mark.parametrize("header", ["上联", "id\tupper", "line", "# 今日出句"])
def test_read_source_lines_keeps_one_entry_per_row(write_file, header):
    path = write_file(f"{header}\n{LINES[0]}\n \n,,\nabc\n\n")
    assert read_source_lines(path) == ["", LINES[0], "", "", "abc", ""]


def test_read_source_lines_rejects_file_of_pairs(write_file):
    with pytest.raises(InputError, match="row 1 has several columns"):
        read_source_lines(write_file("柳绿江南岸\t梅红塞北春\n"))


@pytest.mark.parametrize(
    "template",
    ["{}。\n{}。\n\n\n", "下联：{}\n下联: {}", "1. {}\n2. {}.", "下联\n{}\n\n{}\n", '"{}"\n“{}。”'],
)
def test_read_system_outputs_removes_what_is_no_part_of_an_answer(write_file, template):
    assert read_system_outputs(write_file(template.format(*LINES)), 2) == LINES


def test_read_system_outputs_keeps_mistakes_and_empty_outputs(write_file):
    path = write_file("\n山 [UNK] 高 ，\n\n\n")
    assert read_system_outputs(path, 3) == ["", "山[UNK]高，", ""]


@pytest.mark.parametrize("line_count", [1, 3])
def test_read_system_outputs_rejects_wrong_row_count(write_file, line_count):
    with pytest.raises(InputError, match=f"2 rows in .* and {line_count} in the test set"):
        read_system_outputs(write_file("\n".join(LINES)), line_count)


def test_read_reference_split_cleans_lines_like_outputs(write_file, tmp_path):
    write_file("读 书 , 不 觉 天 将 晓 ；\n\n", "in.txt")
    write_file("下联：煮茗，方知夜已深。", "out.txt")
    assert read_reference_split(tmp_path) == [("读书，不觉天将晓", LINES[1])]
