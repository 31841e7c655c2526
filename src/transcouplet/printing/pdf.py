"""Drawing sheets and tiles with fpdf2."""

from pathlib import Path
from typing import NamedTuple

from fontTools.pens.transformPen import TransformPen
from fpdf import FPDF, ViewerPreferences
from fpdf.drawing import GlyphPathPen, PaintedPath
from fpdf.enums import PathPaintRule
from pylopdf_fonts_zh_cn import serif_path

from transcouplet.errors import InputError
from transcouplet.printing.fonts import Glyph, load_glyphs
from transcouplet.printing.layout import Sheet, compute_default_size, lay_out_lines, lay_out_scroll
from transcouplet.printing.request import PAPER_SIZES, PrintRequest, PrintStyle, Size, parse_size
from transcouplet.printing.text import prepare_text
from transcouplet.printing.tiling import OVERLAP, PAGE_MARGIN, Tile, split_sheet

MAX_PAGE_COUNT = 300
_BLACK, _WHITE = "#000000", "#ffffff"
_OUTLINE_FRACTION, _MIN_OUTLINE_WIDTH = 0.004, 0.12  # the fraction is of the font size
_MARK_GAP, _MARK_LENGTH, _MARK_WIDTH = 1, 6, 0.15
_LABEL_SIZE = 3.5


class Colours(NamedTuple):
    background: str | None
    border: str | None


_COLOURS: dict[PrintStyle, Colours] = {
    "red": Colours("#d0231d", "#f0c75e"),
    "outline": Colours(None, None),
    "elegy": Colours(None, _BLACK),
}


def render_document(request: PrintRequest, font: Path | None) -> bytes:
    upper, lower, scroll = prepare_text(request)
    size = compute_default_size(len(upper)) if request.size is None else parse_size(request.size)
    sheets = lay_out_lines(upper, lower, size)
    if scroll:
        sheets.append(lay_out_scroll(scroll, size))
    document = Document(load_glyphs(font or serif_path(), upper + lower + scroll), request.style)
    document.pdf.set_title(f"{upper} {lower}")
    if request.paper:
        document.add_tiled_sheets(sheets, PAPER_SIZES[request.paper])
    else:
        for sheet in sheets:
            document.add_whole_sheet(sheet)
    return bytes(document.pdf.output())


class Document:
    def __init__(self, glyphs: dict[str, Glyph], style: PrintStyle) -> None:
        self.pdf = FPDF(unit="mm")
        self.pdf.set_auto_page_break(False)
        self.pdf.viewer_preferences = ViewerPreferences(print_scaling="None")
        self._glyphs, self._style = glyphs, style

    def add_whole_sheet(self, sheet: Sheet) -> None:
        self.pdf.add_page(format=sheet.size)
        self._draw_region(sheet, Tile(0, 0, 0, 0, *sheet.size), 0, 0)

    def add_tiled_sheets(self, sheets: list[Sheet], paper: Size) -> None:
        tilings = [split_sheet(sheet.size, paper) for sheet in sheets]
        page_count = sum(len(tiles) for _, tiles in tilings)
        if page_count > MAX_PAGE_COUNT:
            raise InputError("printing.too_many_pages", count=page_count, limit=MAX_PAGE_COUNT)
        label_glyphs = load_glyphs(serif_path(), "".join(sheet.label for sheet in sheets))
        for sheet, (page, tiles) in zip(sheets, tilings, strict=True):
            for tile in tiles:
                self.pdf.add_page(format=page)
                left, top = (page.width - tile.width) / 2, (page.height - tile.height) / 2
                with self.pdf.rect_clip(left, top, tile.width, tile.height):
                    self._draw_region(sheet, tile, left - tile.x, top - tile.y)
                self._draw_trim_marks(tile, tiles[-1], left, top)
                self._draw_label([label_glyphs[c] for c in sheet.label], tile, left, top)

    def _draw_region(self, sheet: Sheet, region: Tile, origin_x: float, origin_y: float) -> None:
        """Draw what `region` shows of `sheet`, whose top left corner is at the given origin."""
        (width, height), colours = sheet.size, _COLOURS[self._style]
        if colours.background:
            self.pdf.set_fill_color(colours.background)
            self.pdf.rect(origin_x, origin_y, width, height, style="F")
        if colours.border:
            inset = sheet.margin / 2
            self.pdf.set_draw_color(colours.border)
            self.pdf.set_line_width(sheet.margin / 16)
            self.pdf.rect(origin_x + inset, origin_y + inset, width - 2 * inset, height - 2 * inset)
        size = sheet.font_size
        for character, x, y in sheet.cells:
            distance_x = abs(x - region.x - region.width / 2) - region.width / 2
            distance_y = abs(y - region.y - region.height / 2) - region.height / 2
            if max(distance_x, distance_y) < size:
                draw = self._stroke_glyph if self._style == "outline" else self._fill_glyph
                draw(self._glyphs[character], origin_x + x, origin_y + y, size)

    def _fill_glyph(
        self, glyph: Glyph, x: float, y: float, size: float, colour: str = _BLACK
    ) -> None:
        path = _create_path(glyph, x, y, size)
        path.style.paint_rule, path.style.fill_color = PathPaintRule.FILL_NONZERO, colour
        self._draw_path(path)

    def _stroke_glyph(self, glyph: Glyph, x: float, y: float, size: float) -> None:
        path = _create_path(glyph, x, y, size)
        path.style.paint_rule, path.style.stroke_color = PathPaintRule.STROKE, _BLACK
        path.style.stroke_width = 2 * max(size * _OUTLINE_FRACTION, _MIN_OUTLINE_WIDTH)
        path.style.stroke_join_style = "round"
        self._draw_path(path)
        # White uses no ink. It hides the stroke's inner half, and edges where contours overlap.
        self._fill_glyph(glyph, x, y, size, _WHITE)

    def _draw_path(self, path: PaintedPath) -> None:
        with self.pdf.drawing_context() as context:
            context.add_item(path, clone=False)

    def _draw_trim_marks(self, tile: Tile, last_tile: Tile, left: float, top: float) -> None:
        """Solid marks at the tile's edges, and dashed ones where the next tile's edge goes."""
        right, bottom = left + tile.width, top + tile.height
        near, far = _MARK_GAP, _MARK_GAP + _MARK_LENGTH

        def draw_marks(xs: list[float], ys: list[float]) -> None:
            for x in xs:
                self.pdf.line(x, top - near, x, top - far)
                self.pdf.line(x, bottom + near, x, bottom + far)
            for y in ys:
                self.pdf.line(left - near, y, left - far, y)
                self.pdf.line(right + near, y, right + far, y)

        with self.pdf.local_context(draw_color=_BLACK, line_width=_MARK_WIDTH):
            draw_marks([left, right], [top, bottom])
            self.pdf.set_dash_pattern(dash=1, gap=1)
            draw_marks(
                [right - OVERLAP] if tile.column < last_tile.column else [],
                [bottom - OVERLAP] if tile.row < last_tile.row else [],
            )

    def _draw_label(self, glyphs: list[Glyph], tile: Tile, left: float, top: float) -> None:
        """The sheet's name and the tile's row and column, counted from 1, above the tile."""
        x, y = left + _LABEL_SIZE, top - PAGE_MARGIN / 3
        for glyph in glyphs:
            self._fill_glyph(glyph, x, y, _LABEL_SIZE)
            x += _LABEL_SIZE
        self.pdf.set_font("Helvetica", size=9)
        self.pdf.text(x, y + _LABEL_SIZE / 3, f"{tile.row + 1}-{tile.column + 1}")


def _create_path(glyph: Glyph, x: float, y: float, size: float) -> PaintedPath:
    """The glyph's outline in page coordinates, centred on (x, y), with an em of `size`."""
    path, scale = PaintedPath(), size / glyph.em_size
    matrix = (scale, 0, 0, -scale, x - scale * glyph.centre_x, y + scale * glyph.centre_y)
    glyph.outline.replay(TransformPen(GlyphPathPen(path), matrix))
    return path
