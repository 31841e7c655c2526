"""The schema of a print request. All lengths in this package are millimetres."""

import re
import reprlib
import unicodedata
from typing import Literal, NamedTuple

from pydantic import Field, field_validator

from transcouplet.errors import InputError
from transcouplet.form.script import ScriptOption
from transcouplet.schema import StrictConfig

PrintStyle = Literal["red", "outline", "elegy"]


class Size(NamedTuple):
    width: float
    height: float


PAPER_SIZES = {
    "A3": Size(297, 420),
    "A4": Size(210, 297),
    "A5": Size(148, 210),
    "B4": Size(250, 353),
    "Letter": Size(215.9, 279.4),
    "Legal": Size(215.9, 355.6),
}
MIN_SHEET_SIDE = 20
MAX_SHEET_SIDE = 5000  # PDF readers reject a page side over 200 inches

_MILLIMETRES_PER_UNIT = {
    **dict.fromkeys(["mm", "毫米"], 1),
    **dict.fromkeys(["cm", "厘米", "釐米", "公分"], 10),
    **dict.fromkeys(["m", "米"], 1000),
    **dict.fromkeys(["in", "英寸"], 25.4),
}
_LENGTH = rf"(\d{{1,6}}(?:\.\d{{1,6}})?)({'|'.join(_MILLIMETRES_PER_UNIT)})"
_SIZE = re.compile(f"{_LENGTH}?[x×*]{_LENGTH}")


class PrintRequest(StrictConfig):
    """A couplet to print."""

    upper: str = Field(description="The upper line, as people type it.")
    lower: str = Field(description="The lower line.")
    scroll: str | None = Field(None, description="The horizontal scroll (横批).")
    size: str | None = Field(
        None, description="One line's sheet, such as 120x22cm. By default, fitted to the text."
    )
    paper: str | None = Field(
        None, description=f"Tile each sheet onto this paper: {', '.join(PAPER_SIZES)}."
    )
    style: PrintStyle = Field(
        "red", description="Black on red, outlines for red paper, or black on white."
    )
    script: ScriptOption = Field(
        "auto", description="The script to convert to; auto keeps the text as typed."
    )

    @field_validator("paper")
    @classmethod
    def normalize_paper(cls, paper: str | None) -> str | None:
        if paper is None:
            return None
        name = unicodedata.normalize("NFKC", paper).strip().capitalize()
        if name not in PAPER_SIZES:
            choices = ", ".join(PAPER_SIZES)
            raise InputError("printing.unknown_paper", paper=reprlib.repr(paper), choices=choices)
        return name


def parse_size(text: str) -> Size:
    """Parse a size such as 120x22cm. A line is vertical, so the longer side is the height."""
    match = _SIZE.fullmatch("".join(unicodedata.normalize("NFKC", text).lower().split()))
    if not match:
        raise InputError("printing.invalid_size", size=reprlib.repr(text))
    first, first_unit, second, second_unit = match.groups()
    width, height = sorted(
        [
            float(first) * _MILLIMETRES_PER_UNIT[first_unit or second_unit],
            float(second) * _MILLIMETRES_PER_UNIT[second_unit],
        ]
    )
    if width < MIN_SHEET_SIDE or height > MAX_SHEET_SIDE:
        raise InputError(
            "printing.size_out_of_range",
            size=match[0],
            minimum=MIN_SHEET_SIDE // 10,
            maximum=MAX_SHEET_SIDE // 10,
        )
    return Size(width, height)
