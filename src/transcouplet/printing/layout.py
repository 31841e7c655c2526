"""The position of each character on the sheets of a couplet."""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from transcouplet.errors import InputError
from transcouplet.printing.request import Size

MAX_SINGLE_COLUMN_LENGTH = 15
MIN_CELL_SIZE = 5
_GLYPH_FRACTION = 0.86  # the font size as a fraction of the cell size
_DEFAULT_WIDTH, _DEFAULT_PITCH, _DEFAULT_MARGINS = 220, 160, 80
_DEFAULT_LONG_SIZE = Size(480, 1800)  # 六尺对开, a standard cut of calligraphy paper


class Cell(NamedTuple):
    """A character and its centre, measured from the sheet's top left corner."""

    character: str
    x: float
    y: float


@dataclass(frozen=True)
class Sheet:
    """One strip of paper. The border is drawn at half of `margin`, the text inside all of it."""

    label: str
    size: Size
    margin: float
    font_size: float
    cells: tuple[Cell, ...]


def compute_default_size(character_count: int) -> Size:
    if character_count > MAX_SINGLE_COLUMN_LENGTH:
        return _DEFAULT_LONG_SIZE
    height = _DEFAULT_MARGINS + _DEFAULT_PITCH * character_count
    return Size(_DEFAULT_WIDTH, min(height, _DEFAULT_LONG_SIZE.height))


def compute_grid(character_count: int, area: Size) -> tuple[int, int]:
    """The (row count, column count) with the largest cells that fits in `area`."""
    if character_count <= MAX_SINGLE_COLUMN_LENGTH:
        return character_count, 1
    # In 龙门对 order the inner column is incomplete, so that the pair has the shape of 门.
    grids = [
        (row_count, ceil(character_count / row_count))
        for row_count in range(2, character_count + 1)
        if character_count % row_count or row_count == character_count
    ]
    return max(grids, key=lambda grid: min(area.height / grid[0], area.width / grid[1]))


def lay_out_lines(upper: str, lower: str, size: Size) -> list[Sheet]:
    """Columns run from the outer edge inwards: right to left in `upper`, the reverse in `lower`."""
    margin = size.width * 0.1
    area = Size(size.width - 2 * margin, size.height - 3 * margin)
    row_count, column_count = compute_grid(len(upper), area)
    column_pitch, row_pitch = area.width / column_count, area.height / row_count
    cell_size = min(column_pitch, row_pitch)
    if cell_size < MIN_CELL_SIZE:
        raise InputError("printing.sheet_too_small", count=len(upper), minimum=MIN_CELL_SIZE)

    def lay_out_line(label: str, line: str, direction: int) -> Sheet:
        cells = []
        for index, character in enumerate(line):
            column, row = divmod(index, row_count)
            x = size.width / 2 + direction * (column - (column_count - 1) / 2) * column_pitch
            y = size.height / 2 + (row - (row_count - 1) / 2) * row_pitch
            cells.append(Cell(character, x, y))
        return Sheet(label, size, margin, cell_size * _GLYPH_FRACTION, tuple(cells))

    return [lay_out_line("上联", upper, -1), lay_out_line("下联", lower, 1)]


def lay_out_scroll(scroll: str, line_size: Size) -> Sheet:
    """The scroll reads right to left, because it starts on the side of the upper line."""
    height = min(line_size.width, line_size.height / 4)
    margin = height * 0.1
    # Never longer than a line, which keeps it within the maximum page size.
    pitch = min(height - 2 * margin, (line_size.height - 3 * margin) / len(scroll))
    width = pitch * len(scroll) + 3 * margin
    cells = tuple(
        Cell(character, width - 1.5 * margin - (index + 0.5) * pitch, height / 2)
        for index, character in enumerate(scroll)
    )
    return Sheet("横批", Size(width, height), margin, pitch * _GLYPH_FRACTION, cells)
