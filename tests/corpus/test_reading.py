"""Layout detection: every layout gives the same pairs, or an error that names the ambiguity."""

import io
import json
from pathlib import Path

import pytest

from tests.corpus.couplets import MIXED, SEVENS, TWO_CLAUSES, format_pairs, get_lines
from transcouplet.corpus.reading import list_corpus_files, read_pairs
from transcouplet.errors import InputError

UPPERS, LOWERS = zip(*MIXED, strict=True)
OBJECTS = [{"source": "自撰", "下联": lower, "上联": upper} for upper, lower in MIXED]
TOKENIZED = [(" ".join(upper), " ".join(lower)) for upper, lower in MIXED]

TEMPLATES = {
    "tab.tsv": "{}\t{}",
    "closing punctuation.txt": "{}；\t{}！",
    "bar.txt": "{} | {}",
    "semicolon.txt": "{}；{}。",
    "comma.txt": "{}，{}。",
    "full stop.txt": "{}。{}。",
    "space.txt": "{} {}",
    "slash.txt": "{} / {}",
    "numbered.txt": "{n}. {};{}",
    "authors.txt": "（{n}）{}；{}。（佚名）",
    "inline scrolls.txt": "{}；{} 横批：万象更新",
    "inline and scroll rows.txt": "{}；{}\n横批：万象更新",
    "alternate.txt": "{}\n{}",
    "numbered alternate.txt": "{n}、{}\n{}",
    "double-spaced.txt": "{}\n\n{}\n",
    "stanzas.txt": "{}；\n{}。\n",
    "scrolls.txt": "{}\n{}\n万象更新",
    "labelled scrolls.txt": "{}\n{}\n横批：万象更新\n",
    "labels.txt": "{n}、上联：{}\n下联：{}\n横批：万象更新",
    "labels with notes.txt": "第{n}副\n上联：{}\n下联：{}\n横批：万象更新\n作者：佚名\n写于立春",
    "labels on a row.txt": "上联：{} 下联：{}",
    "labels on their own rows.txt": "上联：\n{}\n下联：\n{}",
    "labels with spaces.txt": "上联 {}\n下联 {}",
    "labels in brackets.txt": "【上联】{}【下联】{}",
    "other labels.txt": "出句：{}\n对句：{}",
    "short labels.txt": "上：{}\n下：{}",
    "labels lower first.txt": "下联：{1}\n上联：{0}",
    "label column.tsv": "上联\t{}\n下联\t{}",
    "label column.csv": "上联,{}\n下联,{}",
    "labels in cells.tsv": "下联：{1}\t上联：{0}\t佚名",
    "comma.csv": "{},{}",
    "quoted.csv": '"{}","{}","two\nrows"',
    "comma.tsv": "{},{}",
    "european.csv": "{};{}",
    "extras.tsv": "{n}\t佚名\t{}\t{}\t春",
    "extras.txt": "{},{},万象更新,2024",
    "extras with spaces.txt": "{} {} 佚名",
    "one column.tsv": "{}；{}\t佚名",
}
FILES = {name: format_pairs(template) for name, template in TEMPLATES.items()} | {
    "tokenized comma.txt": format_pairs("{} ， {}", TOKENIZED),
    "tokenized space.txt": format_pairs("{}   {}", TOKENIZED),
    "tokenized alternate.txt": format_pairs("{} \n{} ", TOKENIZED),
    "radicals.txt": format_pairs("{}\n{}\u00ad").replace("月", "\u2f49"),
    "markdown.txt": "| 上联 | 下联 |\n|---|---|\n" + format_pairs("| {} | {} |"),
    "swapped.csv": "序号,下联,上联,横批\n" + format_pairs("{n},{1},{0},万象更新"),
    "swapped.txt": "下联；上联\n" + format_pairs("{1}；{0}"),
    "swapped alternate.txt": "下联\n上联\n" + format_pairs("{1}\n{0}"),
    "english.tsv": "Lower line\tUpper line\n" + format_pairs("{1}\t{0}"),
    "unquoted commas.csv": "in,out\n" + format_pairs("{},{}").replace("，", ","),
    "unquoted commas without header.csv": format_pairs("{},{}").replace("，", ","),
    "concatenated.csv": "in,out\n"
    + format_pairs("{},{}", MIXED[:2])
    + "out,in\n"
    + format_pairs("{1},{0}", MIXED[2:]),
}


@pytest.mark.parametrize("title", ["", "新春楹联选集\n\n", "My couplets, 2024\n", "门前小品\n"])
@pytest.mark.parametrize("name", FILES)
def test_read_pairs_is_independent_of_layout_and_title(read_text, name, title):
    corpus = read_text(title + FILES[name], name)
    assert get_lines(corpus) == MIXED
    assert corpus.failures == []


@pytest.mark.parametrize("suffix", ["json", "txt"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(MIXED),
        json.dumps(OBJECTS, indent=2),
        json.dumps({"title": "楹联", "couplets": OBJECTS}),
        json.dumps({"out": LOWERS, "in": UPPERS}),
        json.dumps(format_pairs("{}；{}").split()),
        json.dumps([{"id": 1, "b": lower, "a": upper} for upper, lower in MIXED]),
        json.dumps([{"text": "；".join(pair)} for pair in MIXED]),
        "\n\n".join(map(json.dumps, OBJECTS)),
    ],
    ids=["lists", "objects", "wrapped", "columns", "strings", "other keys", "one key", "rows"],
)
def test_read_pairs_is_independent_of_json_shape(read_text, text, suffix):
    assert get_lines(read_text(text, suffix)) == MIXED


@pytest.mark.parametrize(
    ("template", "suffix"),
    [
        ("{}\t{}", "tsv"),
        ("{}；{}", "txt"),
        ("{}，{}", "txt"),
        ("{}\n{}", "txt"),
        ('["{}", "{}"]', "jsonl"),
        ('{{"in": "{}", "out": "{}"}}', "jsonl"),
    ],
)
def test_read_pairs_reads_file_with_one_couplet(read_text, template, suffix):
    assert get_lines(read_text(format_pairs(template, MIXED[:1]), suffix, "gbk")) == MIXED[:1]


@pytest.mark.parametrize("suffix", ["txt", "csv", "json"])
def test_read_pairs_returns_no_pairs_for_empty_file(read_text, suffix):
    assert read_text("\n", suffix).pairs == []


def test_read_pairs_reads_stdin_for_dash(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(FILES["bar.txt"].encode())))
    assert get_lines(read_pairs(Path("-"))) == MIXED


@pytest.mark.parametrize("delimiter", ["，", "；", " "])
def test_endings_identify_inline_layout_when_rows_have_one_length(read_text, delimiter):
    assert get_lines(read_text(format_pairs("{}" + delimiter + "{}", SEVENS))) == SEVENS


@pytest.mark.parametrize("delimiter", ["，", "；"])
def test_endings_identify_alternate_layout_when_lines_have_two_equal_clauses(read_text, delimiter):
    pairs = [tuple(line.replace("，", delimiter) for line in pair) for pair in TWO_CLAUSES]
    assert get_lines(read_text(format_pairs("{}\n{}", pairs))) == pairs


def test_named_layout_resolves_ambiguous_file(read_text):
    text = "雨润千山；风清万里\n花开四野；鸟唱三春\n"
    with pytest.raises(InputError, match=r"--layout.*inline or alternate"):
        read_text(text)
    assert get_lines(read_text(text, layout="alternate")) == [MIXED[2]]
    expected = [("雨润千山", "风清万里"), ("花开四野", "鸟唱三春")]
    assert get_lines(read_text(text, layout="inline")) == expected


@pytest.mark.parametrize(
    ("layout", "name"),
    [("table", "bar.txt"), ("table", "comma.csv"), ("labels", "labels.txt"), ("inline", "tab.tsv")],
)
def test_named_layout_applies_regardless_of_suffix(read_text, layout, name):
    corpus = read_text(FILES[name], "json", layout=layout)
    assert (corpus.layout, get_lines(corpus)) == (layout, MIXED)


def test_read_pairs_rejects_unknown_layout(read_text):
    with pytest.raises(InputError, match="layout is 'rows'; expected one of auto, table"):
        read_text("", layout="rows")


INVALID_FILES = {
    "uppers only.txt": (format_pairs("{}"), "no neighbour"),
    "three lines.tsv": (format_pairs("{0}\t{1}\t{1}"), "which columns"),
    "duplicate.csv": ("上联,下联,下联\n" + format_pairs("{0},{1},{1}"), "two columns .* 下联"),
    "truncated.json": (json.dumps(OBJECTS, indent=2)[:-9], "not valid JSON"),
}


@pytest.mark.parametrize("name", INVALID_FILES)
def test_read_pairs_names_file_and_cause_when_no_layout_fits(read_text, name):
    text, cause = INVALID_FILES[name]
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_text(text, name)


def write_parallel_files(directory, uppers, lowers):
    (directory / "in.txt").write_text("\n".join(uppers), "utf-8")
    (directory / "out.txt").write_text("\n".join(lowers), "utf-16")


@pytest.mark.parametrize("name", ["", "in.txt", "out.txt"])
def test_parallel_files_are_found_from_directory_or_either_file(tmp_path, name):
    write_parallel_files(tmp_path, [upper + " " for upper, _ in TOKENIZED], [*LOWERS, "", ""])
    assert get_lines(read_pairs(tmp_path / name)) == MIXED
    assert list_corpus_files(tmp_path / name) == [tmp_path / "in.txt", tmp_path / "out.txt"]


@pytest.mark.parametrize(
    ("uppers", "lowers", "cause"),
    [
        (["天", "楹联", "山"], ["地", "水"], "3 rows of upper lines but 2 .* row 2"),
        (["", "山", "风"], ["水", "", "月"], "shifted"),
    ],
)
def test_parallel_files_are_rejected_when_misaligned(tmp_path, uppers, lowers, cause):
    write_parallel_files(tmp_path, uppers, lowers)
    with pytest.raises(InputError, match=cause):
        read_pairs(tmp_path)


def test_read_pairs_names_missing_parallel_file(tmp_path):
    (tmp_path / "in.txt").touch()
    with pytest.raises(InputError, match=r"out\.txt: no such file"):
        read_pairs(tmp_path / "in.txt")
