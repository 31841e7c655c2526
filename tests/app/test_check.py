import json
import re

import pytest
from rich.cells import cell_len

from transcouplet import check

UPPER, LOWER, REUSING = "春风送暖千山绿", "细雨迎新万户红", "细雨迎春万户红"


def test_check_marks_position_of_finding(run_cli):
    result = run_cli("check", UPPER, REUSING)
    assert result.code == 1
    assert result.rows[:5] == [
        "            平 平 仄 仄 平 平 仄",
        "上联        春 风 送 暖 千 山 绿",
        "下联        细 雨 迎 春 万 户 红",
        "            仄 仄 平 平 仄 仄 平",
        "不规则重字           ＊",
    ]
    assert "error 不规则重字, lower line at 4" in result.rows[-3]


@pytest.mark.parametrize(
    ("tones", "code", "verdict"),
    [
        ("either", 0, "Passes under classical tones (平水韵)."),
        ("modern", 1, "Fails under modern tones (新韵)."),
        ("none", 0, "Passes with no tone rules."),
    ],
)
def test_check_names_tone_system(run_cli, tones, code, verdict):
    result = run_cli("check", "风吹千岭竹", "雨润一园花", "--tones", tones)
    assert (result.code, result.rows[-2]) == (code, verdict)
    assert "not the meaning" in result.rows[-1]


def test_check_wraps_long_line_by_clause(run_cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "42")
    rows = run_cli("check", f"看长空，望远岭，{UPPER}{UPPER}", "听细雨").rows
    uppers = [row for row in rows if row.startswith("上联")]
    expected = ["看长空，望远岭，", UPPER + UPPER[:3], UPPER[3:]]
    assert ["".join(row.split()[1:]) for row in uppers] == expected
    assert max(map(cell_len, uppers)) <= 42


def test_check_json_contains_findings(run_cli):
    [verdict] = map(json.loads, run_cli("check", UPPER, REUSING, "--json").rows)
    [finding] = verdict["findings"]
    assert (verdict["ok"], finding["rule"], finding["positions"]) == (False, "reuse", [3])


def test_check_input_ignores_title_row(run_cli, create_file):
    file = create_file(f"春联选\n下联,上联\n{LOWER},{UPPER}\n", "pairs.csv", "utf-8-sig")
    result = run_cli("check", "--input", file)
    assert (result.code, result.rows[0]) == (0, "Row 3")
    assert "1 of 1 passed." in result.err and "not the meaning" in result.err


def test_check_input_reports_invalid_rows_in_order(run_cli, create_file):
    file = create_file(f"上联\t下联\n{UPPER}\t{LOWER}\n春风\train\n{'山' * 2001}\t水\n")
    result = run_cli("check", "--input", file, "--json")
    verdicts = [(verdict["row"], verdict["ok"]) for verdict in map(json.loads, result.rows)]
    assert (result.code, verdicts) == (1, [(2, True), (3, False), (4, False)])
    assert "Row 3:" in result.err and "Row 4:" in result.err


PAIRS = [("明月松间照", "清泉石上流"), (UPPER, LOWER), ("云开岭秀", "雨过江清")]


@pytest.mark.parametrize(
    ("template", "name", "options", "expected_note"),
    [
        ("{lower},{upper}\n", "pairs.csv", [], "lower line first"),
        ("{upper}，{lower}\n", "pairs.txt", [], ""),
        ("{upper} {lower}\n", "pairs.txt", [], ""),
        ("上联：{upper}\n下联：{lower}\n横批：风调雨顺\n", "pairs.txt", [], ""),
        ("{lower}\n{upper}\n", "pairs.txt", ["--layout", "alternate-reversed"], ""),
    ],
)
def test_check_input_reads_layout(run_cli, create_file, template, name, options, expected_note):
    text = "".join(template.format(upper=upper, lower=lower) for upper, lower in PAIRS)
    result = run_cli("check", "--input", create_file(text, name), "--json", *options)
    verdicts = map(json.loads, result.rows)
    assert [(v["upper"]["text"], v["lower"]["text"]) for v in verdicts] == PAIRS
    assert result.code == 0 and "3 of 3 passed." in result.err and expected_note in result.err


def test_check_prints_verdict_in_chinese(run_cli):
    rows = run_cli("check", UPPER, REUSING, "--lang", "zh").rows
    assert rows[-3].startswith("＊ 错误 不规则重字，下联第 4 字：")
    assert rows[-2] == "按新韵，不合律。"
    assert not re.search("[A-Za-z]", "".join(rows))


def test_check_suggest_prints_repairs_that_pass(run_cli):
    result = run_cli("check", UPPER, REUSING, "--suggest")
    repairs = [row.split("\t") for row in result.rows[result.rows.index("Suggestions:") + 1 :]]
    assert result.code == 1 and 1 <= len(repairs) <= 3
    assert all(check(*repair).ok for repair in repairs)


def test_check_suggest_loads_model_only_for_row_that_needs_repair(run_cli, create_file, tmp_path):
    options = ["--suggest", "--json", "--input"]
    valid_path = create_file(f"{UPPER}\t{LOWER}\n", "valid.tsv")
    [row] = run_cli("check", *options, valid_path, "--model", tmp_path / "missing").rows
    assert json.loads(row)["suggestions"] == []
    invalid_path = create_file(f"{UPPER}\t{REUSING}\n", "invalid.tsv")
    assert run_cli("check", *options, invalid_path, "--model", tmp_path / "missing").code == 2
    [row] = run_cli("check", *options, invalid_path).rows
    assert set(json.loads(row)["suggestions"][0]) == {"upper", "lower"}


def test_check_rejects_invalid_input(get_cli_error, create_file):
    assert "upper and the lower" in get_cli_error("check", UPPER)
    assert "digit" in get_cli_error("check", UPPER, "2024")
    assert "no couplets" in get_cli_error("check", "--input", create_file(""))
