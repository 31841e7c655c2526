"""The message catalogue. The code `area.name` is the table `name` in `area.toml`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

Language = Literal["en", "zh"]


@cache
def load_templates(area: str) -> dict[str, dict[Language, str]]:
    with Path(__file__).with_name(f"{area}.toml").open("rb") as file:
        return tomllib.load(file)


def format_message(code: str, parameters: dict[str, Any], language: Language) -> str:
    """Fill the template with `str.format`. A parameter may itself be a `Message`."""
    area, name = code.split(".")
    values = {key: localize(value, language) for key, value in parameters.items()}
    return load_templates(area)[name][language].format(**values)


class Message(str):
    """The English text, which keeps its code and parameters for translation."""

    code: str
    parameters: dict[str, Any]

    def __new__(cls, code: str, /, **parameters: Any) -> Self:
        message = super().__new__(cls, format_message(code, parameters, "en"))
        message.code, message.parameters = code, parameters
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.code,), self.parameters


def localize[T](value: T, language: Language) -> T | str:
    """Translate a `Message`; any other value is returned unchanged."""
    if isinstance(value, Message):
        return format_message(value.code, value.parameters, language)
    return value
