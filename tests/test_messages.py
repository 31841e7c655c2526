"""The catalogue agrees with the source that uses it."""

import ast
import copy
import pickle
import re
from fnmatch import filter as filter_by_glob
from pathlib import Path
from string import Formatter

import pytest

from transcouplet import messages
from transcouplet.errors import InputError
from transcouplet.messages import Message, load_templates, localize
from transcouplet.symbols import is_han_character

ROOT = Path(__file__).parents[1]
AREAS = sorted(path.stem for path in Path(messages.__file__).parent.glob("*.toml"))
CATALOGUE = {
    f"{area}.{name}": entry for area in AREAS for name, entry in load_templates(area).items()
}


@pytest.fixture(scope="module")
def source_nodes():
    return [
        (path.relative_to(ROOT), node)
        for directory in ("src", "stages", "scripts", "benchmarks")
        for path in sorted((ROOT / directory).rglob("*.py"))
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call | ast.Constant | ast.JoinedStr)
    ]


@pytest.fixture(scope="module")
def message_calls(source_nodes):
    """The location, code glob and keyword names of each `Message` or `InputError` call."""
    return [
        (f"{path}:{node.lineno}", glob, {keyword.arg for keyword in node.keywords})
        for path, node in source_nodes
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("Message", "InputError")
        if node.args and (glob := to_glob(node.args[0]))
    ]


def to_glob(node):
    """The text of a string literal, with * for each field of an f-string."""
    if isinstance(node, ast.JoinedStr):
        return "".join(to_glob(part) or "*" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def get_placeholders(template):
    fields = (field for _, field, _, _ in Formatter().parse(template) if field is not None)
    return {re.split(r"[.\[]", field)[0] for field in fields}


def test_catalogue_has_every_code_in_source(message_calls):
    assert len(message_calls) > 20
    assert [call[:2] for call in message_calls if not filter_by_glob(CATALOGUE, call[1])] == []


def test_source_passes_every_placeholder(message_calls):
    missing = [
        (location, get_placeholders(CATALOGUE[code]["en"]) - keywords)
        for location, code, keywords in message_calls
        if code in CATALOGUE and None not in keywords  # None stands for **parameters
    ]
    assert [(location, names) for location, names in missing if names] == []


def test_source_uses_every_catalogue_entry(source_nodes):
    # The literal parts of an f-string are nodes too, and match nothing.
    globs = {to_glob(node) for _, node in source_nodes}
    prefixes = tuple(f"{area}." for area in AREAS)
    used_codes = {
        code
        for glob in globs
        if glob.startswith(prefixes)
        for code in filter_by_glob(CATALOGUE, glob)
    }
    assert sorted(CATALOGUE.keys() - used_codes) == []


@pytest.mark.parametrize("area", AREAS)
def test_entries_have_both_languages_with_equal_placeholders(area):
    for name, entry in load_templates(area).items():
        assert entry.keys() == {"en", "zh"}, name
        assert get_placeholders(entry["en"]) == get_placeholders(entry["zh"]), name
        english_text = "".join(text for text, *_ in Formatter().parse(entry["en"]))
        is_sentence = len(re.findall("[a-z]+", english_text)) > 2
        assert not is_sentence or any(map(is_han_character, entry["zh"])), name


def test_localize_translates_nested_message_after_copy_or_pickle():
    error = InputError("form.empty_line", line=Message("form.lower_line"))
    for duplicate in copy.deepcopy(error), pickle.loads(pickle.dumps(error)):
        assert duplicate.code == "form.empty_line"
        assert str(duplicate) == "The lower line is empty; give at least one Chinese character."
        assert localize(duplicate.message, "zh") == "下联为空，请至少输入一个汉字。"


def test_message_keeps_braces_in_parameter_as_text():
    message = Message("runtime.unknown_key", parameter="{0.__class__}")
    assert localize(message, "zh") == "{0.__class__}：没有这个参数。"
