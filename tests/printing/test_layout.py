import pytest

from transcouplet.errors import InputError
from transcouplet.printing import PAPER_SIZES, PrintRequest
from transcouplet.printing.layout import compute_default_size, lay_out_lines, lay_out_scroll
from transcouplet.printing.request import Size, parse_size
from transcouplet.printing.text import prepare_text
from transcouplet.printing.tiling import OVERLAP, PAGE_MARGIN, split_axis, split_sheet


@pytest.mark.parametrize(
    "text",
    ["120x22cm", "22X120CM", "120 × 22 厘米", "１２０ｘ２２ｃｍ", "1.2m*22cm", "1200x220mm"],
)
def test_parse_size_accepts_common_spellings(text):
    assert parse_size(text) == (220, 1200)


@pytest.mark.parametrize(
    ("text", "expected_code"),
    [
        ("120x22", "invalid_size"),
        ("", "invalid_size"),
        ("-120x22cm", "invalid_size"),
        ("0x22cm", "size_out_of_range"),
        ("120x22m", "size_out_of_range"),
    ],
)
def test_parse_size_rejects_invalid_text(text, expected_code):
    with pytest.raises(InputError) as error:
        parse_size(text)
    assert error.value.code == f"printing.{expected_code}"


def test_print_request_normalizes_paper_and_lists_choices_when_unknown():
    assert PrintRequest(upper="天", lower="地", paper=" letter").paper == "Letter"
    with pytest.raises(InputError, match="A3, A4"):
        PrintRequest.parse({"upper": "天", "lower": "地", "paper": "A9"})


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("auto", ("风调雨顺", "国泰民安", "万象更新")),
        ("traditional", ("風調雨順", "國泰民安", "萬象更新")),
    ],
)
def test_prepare_text_removes_labels_and_punctuation(script, expected):
    request = PrintRequest(
        upper="上联：风调，雨顺；", lower="国泰，民安。", scroll="横批：万象更新", script=script
    )
    assert prepare_text(request) == expected


def test_prepare_text_keeps_simplified_text_when_script_is_simplified():
    request = PrintRequest(upper="乾旋坤转", lower="虎跃龙腾", script="simplified")
    assert prepare_text(request)[0] == "乾旋坤转"


@pytest.mark.parametrize(
    ("values", "expected_code"),
    [
        ({"lower": "国泰民"}, "unequal_lengths"),
        ({"upper": "天" * 501, "lower": "地" * 501}, "line_too_long"),
        ({"scroll": "福" * 9}, "scroll_too_long"),
        ({"scroll": "2027"}, "invalid_scroll"),
    ],
)
def test_prepare_text_rejects_invalid_text(values, expected_code):
    with pytest.raises(InputError) as error:
        prepare_text(PrintRequest(**{"upper": "风调雨顺", "lower": "国泰民安"} | values))
    assert error.value.code == f"printing.{expected_code}"


@pytest.mark.parametrize("length", [16, 24, 30, 90, 500])
def test_lay_out_lines_uses_mirrored_columns_with_short_inner_one_when_line_is_long(length):
    size = compute_default_size(length)
    upper, lower = lay_out_lines("天" * length, "地" * length, size)
    upper_xs = [cell.x for cell in upper.cells]
    assert upper_xs == sorted(upper_xs, reverse=True)
    assert upper_xs.count(upper_xs[-1]) < upper_xs.count(upper_xs[0])
    assert [size.width - cell.x for cell in lower.cells] == pytest.approx(upper_xs)


@pytest.mark.parametrize("length", [1, 7, 15, 16, 100])
@pytest.mark.parametrize("size", [Size(220, 1200), Size(500, 500), Size(30, 5000)])
def test_layout_keeps_cells_apart_and_inside_margins(length, size):
    sheets = [*lay_out_lines("天" * length, "地" * length, size), lay_out_scroll("万象更新", size)]
    for sheet in sheets:
        inset = sheet.margin + sheet.font_size / 2
        for index, cell in enumerate(sheet.cells):
            assert inset <= cell.x <= sheet.size.width - inset
            assert inset <= cell.y <= sheet.size.height - inset
            for other in sheet.cells[:index]:
                assert max(abs(cell.x - other.x), abs(cell.y - other.y)) > sheet.font_size


def test_lay_out_scroll_runs_right_to_left():
    cells = lay_out_scroll("万象更新", Size(220, 1200)).cells
    assert "".join(cell.character for cell in sorted(cells, key=lambda c: c.x)) == "新更象万"


def test_lay_out_lines_rejects_sheet_when_characters_would_be_illegible():
    with pytest.raises(InputError, match="Increase the size"):
        lay_out_lines("天" * 100, "地" * 100, Size(20, 50))


@pytest.mark.parametrize("sheet_length", [5, 186, 187, 1200])
def test_split_axis_covers_sheet_with_overlap_inside_page_margins(sheet_length):
    spans = split_axis(sheet_length, 210)
    ends = [start + length for start, length in spans]
    assert [start for start, _ in spans] == pytest.approx([0, *(e - OVERLAP for e in ends[:-1])])
    assert ends[-1] == pytest.approx(sheet_length)
    assert all(length <= 210 - 2 * PAGE_MARGIN for _, length in spans)


def test_split_sheet_selects_landscape_when_it_needs_fewer_pages():
    page, tiles = split_sheet(Size(220, 1200), PAPER_SIZES["A4"])
    assert (page, len(tiles)) == ((297, 210), 7)
