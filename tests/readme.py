"""The examples in the project's Markdown files."""

import re
import shlex

from tests.imports import ROOT


def read_code_blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def read_console_examples(page):
    """Each command after a `$`, with the rows shown below it."""
    examples = (
        part for block in read_code_blocks(page, "console") for part in block.split("$ ")[1:]
    )
    return [(shlex.split(command), rows) for command, *rows in map(str.splitlines, examples)]
