"""The README's examples. Those that need DVC are run in `pipeline/test_dvc.py`."""

import json
import os
import re
import subprocess
import sys
from itertools import pairwise

import pytest

from tests.imports import ROOT
from tests.readme import read_code_blocks, read_console_examples
from transcouplet import Writer, check

# Processors round differently, so an answer may swap ranks with one this close to it.
SCORE_TOLERANCE = 0.5


def run_python(*arguments, expected_code=0):
    command = [sys.executable, "-X", "utf8", *arguments]
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    result = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    assert result.returncode == expected_code, result.stderr
    return result.stdout.splitlines()


def get_examples(subcommand):
    examples = read_console_examples("README.md")
    return [(command[1:], rows) for command, rows in examples if command[1] == subcommand]


def test_readme_shows_only_tested_commands():
    commands = {tuple(command[:2]) for command, _ in read_console_examples("README.md")}
    assert {program for program, _ in commands} == {"transcouplet"}
    assert {"write", "check"} <= {name for _, name in commands} <= {"write", "check", "compose"}


@pytest.mark.slow
@pytest.mark.parametrize(("arguments", "expected_rows"), get_examples("check"))
def test_readme_check_example_prints_shown_rows(arguments, expected_rows):
    expected_code = int(any(row.startswith("Fails") for row in expected_rows))
    rows = run_python("-m", "transcouplet.app", *arguments, expected_code=expected_code)
    assert rows == expected_rows


@pytest.mark.slow
@pytest.mark.parametrize(("arguments", "expected_rows"), get_examples("write"))
def test_readme_write_example_scores_as_shown_answers(arguments, expected_rows):
    [row] = run_python("-m", "transcouplet.app", *arguments, "--json")
    response, writer = json.loads(row), Writer()
    for answer, expected_text in zip(response["answers"], expected_rows, strict=True):
        assert answer["ok"]
        if answer["text"] != expected_text:
            options = {"pattern": expected_text, "upper": "--upper" in arguments}
            [expected] = writer.write(response["line"], **options)
            assert expected.check.ok
            assert answer["score"] == pytest.approx(expected.score, abs=SCORE_TOLERANCE)


@pytest.mark.slow
@pytest.mark.parametrize(("arguments", "expected_rows"), get_examples("compose"))
def test_readme_compose_example_has_same_form_as_output(arguments, expected_rows):
    """Sampling differs between processors, so this compares the form and not the text."""
    couplets = [row.split("\t") for row in run_python("-m", "transcouplet.app", *arguments)]
    # The README also shows the notes, which are in English.
    shown = [row.split() for row in expected_rows if not re.search("[a-z]", row)]
    words = [word for option, word in pairwise(arguments) if option in ("--name", "--topic")]
    assert [list(map(len, row)) for row in shown] == [list(map(len, row)) for row in couplets]
    for upper, lower, _ in [*shown, *couplets]:
        assert check(upper, lower).ok and set("".join(words)) <= set(upper + lower)


def test_chinese_readme_has_same_examples_and_figures():
    def extract_facts(page):
        blocks = (b for kind in ("sh", "console", "python") for b in read_code_blocks(page, kind))
        rows = [row.partition("#")[0] for block in blocks for row in block.splitlines()]
        return rows, re.findall(r"\| \**([\d.%]+)", (ROOT / page).read_text(encoding="utf-8"))

    assert all(extract_facts("README.md"))
    assert extract_facts("README.zh.md") == extract_facts("README.md")


@pytest.mark.slow
def test_readme_python_example_prints_three_valid_answers():
    [program] = read_code_blocks("README.md", "python")
    assert [row.split()[1] for row in run_python("-c", program)] == ["True"] * 3
