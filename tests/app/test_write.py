import json

import pytest

from transcouplet import check
from transcouplet.form.script import simplify

LINE = "春风送暖千山绿"


def test_write_prints_one_answer_per_row(run_cli):
    result = run_cli("write", "上联：春 风 送 暖 千 山 绿。", "-n", 3)
    assert (result.code, result.err, len(set(result.rows))) == (0, "", 3)
    assert all(check(LINE, answer).ok for answer in result.rows)


def test_write_json_describes_answer(run_cli):
    [row] = run_cli("write", "细雨迎新万户红", "--upper", "--pattern", "______绿", "--json").rows
    written = json.loads(row)
    [answer] = written["answers"]
    assert written["line"] == answer["given"]["text"] == "细雨迎新万户红"
    assert (answer["text"][6], answer["pinyin"][6], answer["tones"][6]) == ("绿", "lǜ", "仄")
    assert answer["ok"] and answer["score"] <= answer["logprob"] < 0


def test_write_sampling_is_repeatable_with_seed(run_cli):
    first, again, other = (
        run_cli("write", LINE, "-n", 3, "--temperature", 2, "--seed", seed).rows
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_write_prints_notes_to_stderr(run_cli):
    result = run_cli("write", "春风", "-n", 3, "--pattern", "秋雨")
    assert (result.code, result.rows) == (0, ["秋雨"])
    assert "looks like a lower line" in result.err and "only 1 of 3" in result.err


@pytest.mark.parametrize("separator", ["\n", "，", " ", "\t12\n"])
def test_write_excludes_blocklist_words(run_cli, create_file, separator):
    words = [row[:2] for row in run_cli("write", LINE, "-n", 3).rows]
    path = create_file(separator.join([*words, ""]), encoding="utf-16")
    rows = run_cli("write", LINE, "-n", 3, "--blocklist", path).rows
    assert len(rows) == 3 and not any(word in row for word in words for row in rows)


def test_write_input_prints_one_row_per_input_row(run_cli, create_file):
    file = create_file(f"{LINE}\r\nhello\r\n\r\n明月松间照\r\n", encoding="gbk")
    result = run_cli("write", "--input", file, "-n", 2)
    lengths = [[len(answer) for answer in row.split("\t")] for row in result.rows]
    assert (result.code, lengths) == (1, [[7, 7], [0], [0], [5, 5]])
    assert [row[:6] for row in result.err.splitlines()] == ["Row 2:"]


def test_write_input_accepts_row_numbers_and_empty_rows(run_cli, create_file):
    expected_rows = [*run_cli("write", LINE).rows, "", *run_cli("write", "明月松间照").rows, ""]
    result = run_cli("write", "--input", create_file(f"1. {LINE}\n\n2. 明月松间照\n\n"))
    assert (result.code, result.rows, result.err) == (0, expected_rows, "")


def test_write_script_overrides_script_of_line(run_cli):
    simplified = run_cli("write", LINE, "-n", 5).rows
    traditional = run_cli("write", LINE, "-n", 5, "--script", "traditional").rows
    assert traditional != simplified == list(map(simplify, traditional))


def test_write_include_puts_word_in_every_answer(run_cli):
    rows = run_cli("write", LINE, "-n", 2, "--include", "梅花").rows
    assert ["梅花" in row for row in rows] == [True, True]


def test_write_occasion_changes_answers(run_cli):
    wedding, elegy = (
        run_cli("write", LINE, "-n", 3, "--occasion", name) for name in ("婚礼", "elegy")
    )
    assert (wedding.code, elegy.code) == (0, 0) and wedding.rows != elegy.rows


def test_write_json_translates_notes_and_errors(run_cli, create_file):
    path = create_file("细雨迎新万户红\nspring\n")
    result = run_cli("write", "--input", path, "--json", "--lang", "zh")
    written, rejected = map(json.loads, result.rows)
    assert written["answers"][0]["notes"][0].endswith("。") and rejected["error"].endswith("。")
    assert rejected["code"].startswith("form.") and result.err.startswith("第 1 行：")


def test_write_input_json_prints_one_object_per_row(run_cli, create_file):
    result = run_cli("write", "--input", create_file(f"\x9b1\n{LINE}\n"), "--json")
    bad, good = map(json.loads, result.rows)
    assert (bad["line"], bad["answers"], good["line"]) == ("\x9b1", [], LINE)
    assert "Chinese" in bad["error"] and "\x9b" not in result.rows[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either one line or"),
        ([LINE, "--input", "-"], "either one line or"),
        ([""], "empty"),
        (["spring"], "Latin letter"),
        ([LINE, "-n", 51], "50"),
        ([LINE, "--tones", "tang"], "classical"),
        ([LINE, "--temperature", "nan"], "temperature"),
        ([LINE, "--pattern", "__"], "2 positions"),
        ([LINE, "--pattern", "春______"], "不规则重字"),
        ([LINE, "--occasion", "picnic"], "wedding"),
        ([LINE, "--include", "plum"], "include"),
        ([LINE, "--blocklist", "missing.txt"], "missing.txt"),
        (["--input", "missing.txt"], "missing.txt"),
        (["--input", "-", "--pattern", "abc"], "pattern"),
        (["--input", "-", "--blocklist", "-"], "both"),
        ([LINE], "not a model"),
    ],
)
def test_write_rejects_invalid_input_before_loading_model(
    get_cli_error, tmp_path, arguments, cause
):
    assert cause in get_cli_error("write", *arguments, "--model", tmp_path)


def test_write_input_rejects_empty_file(get_cli_error, create_file):
    assert "no lines" in get_cli_error("write", "--input", create_file(""))
