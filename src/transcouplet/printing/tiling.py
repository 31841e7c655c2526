"""Splitting a sheet into overlapping tiles that fit a printer's paper."""

from math import ceil
from typing import NamedTuple

from transcouplet.printing.request import Size

PAGE_MARGIN = 12  # holds the trim marks and the label, outside a printer's unprintable edge
OVERLAP = 10


class Tile(NamedTuple):
    """A region of a sheet. Each tile repeats the last `OVERLAP` of the previous row and column."""

    row: int
    column: int
    x: float
    y: float
    width: float
    height: float


def split_axis(sheet_length: float, page_length: float) -> list[tuple[float, float]]:
    """The (start, length) of the fewest equal spans that cover `sheet_length`."""
    count = max(ceil((sheet_length - OVERLAP) / (page_length - 2 * PAGE_MARGIN - OVERLAP)), 1)
    stride = (sheet_length - OVERLAP) / count
    return [(index * stride, stride + OVERLAP) for index in range(count)]


def split_sheet(sheet: Size, paper: Size) -> tuple[Size, list[Tile]]:
    """The page size, in the orientation that needs fewer pages, and the tiles by rows."""

    def create_tiles(page: Size) -> list[Tile]:
        return [
            Tile(row, column, x, y, width, height)
            for row, (y, height) in enumerate(split_axis(sheet.height, page.height))
            for column, (x, width) in enumerate(split_axis(sheet.width, page.width))
        ]

    orientations = paper, Size(paper.height, paper.width)
    return min(((page, create_tiles(page)) for page in orientations), key=lambda o: len(o[1]))
