import pytest

from transcouplet.form.script import convert_script, fold_script, is_traditional, resolve_script


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("雲開遠岫", True),
        ("春風明月", True),
        ("著於書，寓於曲，一代佳人似佳茗", True),
        ("云开远岫", False),
        ("乾旋坤转", False),
        ("乾坤日月", False),
        ("云开远岫鴈过", False),
    ],
)
def test_is_traditional_classifies_line(line, expected):
    assert is_traditional(line) is expected


@pytest.mark.parametrize(
    ("option", "line", "expected"),
    [
        ("auto", "雲開遠岫", "traditional"),
        ("auto", "云开远岫", "simplified"),
        ("auto", "山高水深", "simplified"),
        ("traditional", "山高水深", "traditional"),
        ("simplified", "雲開遠岫", "simplified"),
    ],
)
def test_resolve_script_follows_line_only_for_auto(option, line, expected):
    assert resolve_script(option, line) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [("乾旋坤转", "乾旋坤转"), ("细雨润青塚", "细雨润青冢"), ("雨後雲開", "雨后云开")],
)
def test_fold_script_simplifies_without_corrupting_simplified_text(line, expected):
    assert fold_script(line) == expected


@pytest.mark.parametrize(
    ("text", "script", "expected"),
    [
        ("雨后云开", "traditional", "雨後雲開"),
        ("風聲云爾", "traditional", "風聲云爾"),
        ("雨後雲開", "simplified", "雨后云开"),
        ("乾旋坤转", "simplified", "乾旋坤转"),
    ],
)
def test_convert_script_changes_only_text_in_other_script(text, script, expected):
    assert convert_script(text, script) == expected
