import re
import shutil
import subprocess

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image

from transcouplet.errors import InputError
from transcouplet.printing import PrintRequest, render_pdf

COUPLET = {"upper": "春风送暖千山绿", "lower": "旭日生辉万里红"}
MILLIMETRES_PER_POINT = 25.4 / 72


def get_page_sizes(document):
    """Each page's size in millimetres. A page with no MediaBox inherits that of the page tree."""
    objects = document.split(b"endobj")
    pattern = re.compile(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]")
    inherited = pattern.search(next(text for text in objects if b"/Type /Pages" in text))
    boxes = [pattern.search(text) or inherited for text in objects if b"/Type /Page\n" in text]
    return [tuple(round(float(x) * MILLIMETRES_PER_POINT) for x in box.groups()) for box in boxes]


def rasterize_pages(document, directory, pixels_per_millimetre=1):
    if not shutil.which("pdftoppm"):
        pytest.skip("needs pdftoppm (poppler-utils)")
    command = ["pdftoppm", "-r", str(25.4 * pixels_per_millimetre), "-", directory / "page"]
    subprocess.run(command, input=document, check=True)
    return [np.array(Image.open(path)) for path in sorted(directory.glob("page-*.ppm"))]


@pytest.fixture
def square_font(tmp_path):
    """A TrueType font in which 天 and 地 are full squares and 人 is an empty glyph."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for point in (0, 1000), (1000, 1000), (1000, 0):
        pen.lineTo(point)
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "square": pen.glyph()}
    glyphs["empty"] = glyphs[".notdef"]
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord("天"): "square", ord("地"): "square", ord("人"): "empty"})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader()
    builder.setupPost()
    builder.save(path := tmp_path / "square.ttf")
    return path


def test_render_pdf_gives_each_sheet_a_vector_page_at_real_size():
    document = render_pdf(PrintRequest(**COUPLET, scroll="万象更新"))
    assert get_page_sizes(document) == [(220, 1200), (220, 1200), (770, 220)]
    assert b"/Subtype /Image" not in document
    assert b"/PrintScaling /None" in document


def test_render_pdf_tiles_sheets_when_paper_is_given():
    document = render_pdf(PrintRequest(**COUPLET, size="120x22cm", paper="A4"))
    assert get_page_sizes(document) == [(297, 210)] * 14


@pytest.mark.parametrize(
    ("style", "expected_corner", "expected_centre"),
    [
        ("red", [208, 35, 29], [0, 0, 0]),
        ("elegy", [255, 255, 255], [0, 0, 0]),
        ("outline", [255, 255, 255], [255, 255, 255]),
    ],
)
def test_render_pdf_draws_colours_of_style(
    style, expected_corner, expected_centre, square_font, tmp_path
):
    request = PrintRequest(upper="天", lower="地", size="20x20cm", style=style)
    page = rasterize_pages(render_pdf(request, square_font), tmp_path)[0]
    assert page[2, 2].tolist() == pytest.approx(expected_corner, abs=1)
    assert page[100, 100].tolist() == expected_centre
    assert page[100, 35:45].max(axis=1).min() < 200  # the glyph's left edge


def test_render_pdf_repeats_overlap_on_adjacent_tiles(tmp_path):
    request = PrintRequest(upper="龘", lower="鑫", size="25x29cm", paper="A4", style="elegy")
    first, second = rasterize_pages(render_pdf(request), tmp_path)[:2]
    # Each tile is 250 by 150 mm, centred on a landscape page: rows 30 to 180.
    first_overlap, second_overlap = first[171:179, 40:260] < 128, second[31:39, 40:260] < 128
    assert first_overlap.mean() > 0.05
    assert (first_overlap == second_overlap).mean() > 0.98


def test_render_pdf_draws_traditional_and_rare_characters_with_default_font():
    assert len(get_page_sizes(render_pdf(PrintRequest(upper="鬱鑾龘〇", lower="臺灣囍堃")))) == 2


def test_render_pdf_names_absent_and_empty_glyphs(square_font):
    with pytest.raises(InputError, match=r"square\.ttf has no glyph for 人 和\."):
        render_pdf(PrintRequest(upper="天人", lower="地和"), square_font)


@pytest.mark.parametrize(
    ("content", "expected_code"), [(None, "unreadable_font"), (b"text", "invalid_font")]
)
def test_render_pdf_rejects_invalid_font_file(content, expected_code, tmp_path):
    path = tmp_path / "font.ttf"
    if content:
        path.write_bytes(content)
    with pytest.raises(InputError) as error:
        render_pdf(PrintRequest(**COUPLET), path)
    assert error.value.code == f"printing.{expected_code}"


def test_render_pdf_rejects_tiling_over_page_limit():
    with pytest.raises(InputError, match="the limit is 300"):
        render_pdf(PrintRequest(**COUPLET, size="5x5m", paper="A5"))
