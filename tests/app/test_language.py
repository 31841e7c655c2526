"""Selecting the language, and the help and usage errors in each."""

import pytest

from transcouplet.app.commands import COMMAND_NAMES
from transcouplet.app.language import parse_accept_language


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("", "en"),
        ("*", "en"),
        ("fr-FR,de", "en"),
        ("zh", "zh"),
        ("ZH-Hant-TW", "zh"),
        ("en-US,en;q=0.9,zh-CN;q=0.8", "en"),
        ("en;q=0.5, zh-CN ; q=0.8", "zh"),
        ("ja,zh;q=0.9,en;q=0.8", "zh"),
        ("zh,en", "zh"),
        ("zh;q=0", "en"),
        ("zh;q=high", "en"),
        ("zhx", "en"),
    ],
)
def test_parse_accept_language_selects_highest_quality(header, expected):
    assert parse_accept_language(header) == expected


@pytest.mark.parametrize(
    ("environment", "arguments", "expected"),
    [
        ({"LANG": "zh_TW.UTF-8"}, ["check"], "请给出"),
        ({"LANG": "zh_CN.UTF-8", "LC_MESSAGES": "en_US.UTF-8"}, ["check"], "Give either"),
        ({"LANG": "en_US.UTF-8", "LC_ALL": "zh_CN.GBK"}, ["check"], "请给出"),
        ({"LANG": "zh_CN.UTF-8"}, ["check", "--lang=en"], "Give either"),
        ({"LANG": "C"}, ["--lang", "zh", "check"], "请给出"),
        ({"LANG": "C"}, ["check", "--lang", "zh"], "请给出"),
        ({"LANG": "C"}, ["check", "--", "--lang=zh"], "Give either"),
    ],
)
def test_cli_language_follows_option_then_locale(
    get_cli_error, monkeypatch, environment, arguments, expected
):
    for name in "LC_ALL", "LC_MESSAGES", "LANG":
        monkeypatch.setenv(name, environment.get(name, ""))
    assert get_cli_error(*arguments).startswith(expected)


@pytest.mark.parametrize("command", [[], *([name] for name in COMMAND_NAMES)])
def test_cli_help_translates_every_row(run_cli, command):
    english, chinese = (run_cli(*command, "--help", "--lang", code) for code in ("en", "zh"))
    assert (english.code, chinese.code) == (0, 0)
    assert english.rows[0].startswith(" ".join(["Usage: transcouplet", *command]))
    assert {a for a, b in zip(english.rows, chinese.rows, strict=True) if a == b} == {""}


def test_cli_without_arguments_lists_commands_on_stderr(run_cli):
    result = run_cli()
    assert (result.code, result.rows) == (2, [])
    assert all(f"\n  {name} " in result.err for name in COMMAND_NAMES)


@pytest.mark.parametrize(
    ("arguments", "expected_words"),
    [
        (["wirte"], ["wirte", "write"]),
        (["write", "--colour"], ["--colour"]),
        (["write", "春风", "-n"], ["-n"]),
        (["write", "春风", "--json=1"], ["--json"]),
        (["write", "春风", "-n", "two"], ["-n", "two"]),
        (["write", "春风", "--tones", "tang"], ["--tones", "tang", "classical"]),
        (["write", "春风", "送暖"], ["送暖"]),
        (["serve", "--port", "70000"], ["--port", "65535"]),
        (["scroll", "春风"], ["LOWER"]),
        (["score", "outputs.txt"], ["--data"]),
    ],
)
def test_cli_usage_error_names_parameter_in_both_languages(
    get_cli_error, arguments, expected_words
):
    english, chinese = (get_cli_error("--lang", code, *arguments) for code in ("en", "zh"))
    assert all(word in english and word in chinese for word in expected_words)
    assert english.endswith(".\n") and chinese.endswith("。\n") and "Input" not in chinese


@pytest.mark.parametrize("arguments", [["--lang", "fr"], ["--lang"]])
def test_cli_rejects_unsupported_language(get_cli_error, arguments):
    assert "en, zh" in get_cli_error("check", *arguments)
