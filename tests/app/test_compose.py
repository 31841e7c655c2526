"""The commands `compose`, `scroll` and `print`."""

import json

import pytest

from transcouplet import check
from transcouplet.form.script import simplify

COUPLET = "春风送暖千山绿", "细雨迎新万户红"


@pytest.mark.slow
def test_compose_prints_upper_lower_and_scroll_per_row(run_cli):
    result = run_cli("compose", "--occasion", "春节", "--heads", "清泉", "-n", 2, "--seed", 1)
    assert (result.code, len(result.rows)) == (0, 2)
    for upper, lower, scroll in (row.split("\t") for row in result.rows):
        assert (upper[0] + lower[0], len(upper), len(scroll)) == ("清泉", 7, 4)
        assert check(upper, lower).ok


@pytest.mark.slow
def test_compose_reports_placement_of_names(run_cli):
    arguments = ["compose", "--name", "志远", "--name", "晓梅", "--seed", 1, "--lang", "zh"]
    [couplet] = json.loads(run_cli(*arguments, "--json").rows[0])["couplets"]
    result = run_cli(*arguments)
    assert result.rows == ["\t".join(couplet[key] for key in ("upper", "lower", "scroll"))]
    assert "志远" in result.rows[0] and "晓梅" in result.rows[0]
    assert f"嵌字格式：{couplet['placement']}。" in result.err


@pytest.mark.slow
def test_compose_applies_length_script_and_blocklist(run_cli, create_file):
    arguments = ["compose", "--length", "4,5", "--topic", "书", "--script", "traditional"]
    [row] = run_cli(*arguments, "--seed", 1).rows
    assert [len(clause) for clause in row.split("\t")[0].split("，")] == [4, 5]
    assert simplify(row) != row
    [other] = run_cli(*arguments, "--seed", 1, "--blocklist", create_file(row[5:8])).rows
    assert row[5:8] not in other


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["compose", "--length", "seven"], "length"),
        (["compose", "--age", 500], "age"),
        (["compose", "--gender", "other"], "female"),
        (["scroll", *COUPLET, "-n", 0], "n"),
    ],
)
def test_command_rejects_invalid_option_before_loading_model(
    get_cli_error, tmp_path, arguments, cause
):
    error = get_cli_error(*arguments, "--model", tmp_path)
    assert cause in error and str(tmp_path) not in error


def test_scroll_prints_one_scroll_per_row(run_cli):
    result = run_cli("scroll", *COUPLET, "-n", 3, "--occasion", "春节")
    assert (result.code, [len(row) for row in set(result.rows)]) == (0, [4, 4, 4])
    [row] = run_cli("scroll", *COUPLET, "-n", 3, "--occasion", "春节", "--json").rows
    assert json.loads(row) == {"scrolls": result.rows}


@pytest.mark.slow
def test_print_writes_pdf_and_reports_it(run_cli, tmp_path):
    path = tmp_path / "门联.pdf"
    [row] = run_cli("print", *COUPLET, "--scroll", "万象更新", "-o", path, "--json").rows
    assert json.loads(row) == {"output": str(path), "bytes": path.stat().st_size}
    assert path.read_bytes().startswith(b"%PDF-")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("brush.ttf", [], ".pdf"),
        ("old.pdf", ["--size", "big"], "size"),
        ("old.pdf", ["--font", "missing.ttf"], "missing.ttf"),
    ],
)
def test_print_keeps_existing_file_on_error(get_cli_error, create_file, name, options, cause):
    path = create_file("previous content", name)
    assert cause in get_cli_error("print", *COUPLET, "-o", path, *options)
    assert path.read_text() == "previous content"


@pytest.mark.slow
def test_print_reports_unwritable_output(get_cli_error, tmp_path):
    (path := tmp_path / "directory.pdf").mkdir()
    assert f"Cannot write {path}" in get_cli_error("print", *COUPLET, "-o", path)
    assert list(tmp_path.iterdir()) == [path]
