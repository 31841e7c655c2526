"""Behaviour that needs a subprocess: imports, encodings and pipes."""

import json
import os
import subprocess
import sys

import pytest

COMMAND = ["-m", "transcouplet.app"]
HEAVY_PACKAGES = {"typer", "onnxruntime", "fpdf", "fastapi", "torch", "transformers", "pyarrow"}
COUPLET = ["春风送暖千山绿", "细雨迎新万户红"]


def run_python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, **options)


def get_imported_packages(result):
    rows = result.stderr.decode().splitlines()
    return {row.rpartition("|")[2].strip().partition(".")[0] for row in rows}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "expected_code", "expected_packages"),
    [
        (["--help"], 0, set()),
        (["check", *COUPLET], 0, {"typer"}),
        (["check", *COUPLET, "--suggest", "--tones", "none"], 0, {"typer"}),
        (["write", "--input", "missing.txt"], 2, {"typer"}),
        (["write", COUPLET[0]], 0, {"typer", "onnxruntime"}),
        (["compose"], 0, {"typer", "onnxruntime"}),
        (["print", *COUPLET, "-o", "couplet.pdf"], 0, {"typer", "fpdf"}),
    ],
)
def test_cli_imports_only_needed_packages(arguments, expected_code, expected_packages, tmp_path):
    result = run_python("-X", "importtime", *COMMAND, *arguments, cwd=tmp_path)
    assert result.returncode == expected_code
    assert get_imported_packages(result) & HEAVY_PACKAGES == expected_packages


@pytest.mark.slow
def test_write_reads_pipe_and_prints_utf8_in_ascii_locale():
    env = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    arguments = ["write", "--input", "-", "--pattern", "______琴"]
    result = run_python(*COMMAND, *arguments, input=COUPLET[0].encode(), env=env)
    assert (result.returncode, result.stdout.decode()[6:]) == (0, "琴\n")


@pytest.mark.slow
def test_cli_reads_utf8_arguments_in_ascii_locale(tmp_path):
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    result = run_python(*COMMAND, "print", *COUPLET, "-o", tmp_path / "门联.pdf", "--json", env=env)
    assert (result.returncode, result.stderr) == (0, b"")
    assert json.loads(result.stdout)["bytes"] == (tmp_path / "门联.pdf").stat().st_size


@pytest.mark.slow
def test_cli_exits_quietly_on_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, *COMMAND, "check", *COUPLET]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")


def test_cli_escapes_control_characters_in_error(get_cli_error):
    sentence = get_cli_error("check", "--input", "[bold]\x1b[2J\x9b\n.txt")
    assert r"[bold]\u001b[2J\u009b\u000a.txt" in sentence
