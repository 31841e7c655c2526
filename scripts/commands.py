"""Running Git and DVC."""

import shlex
import subprocess

from transcouplet.errors import InputError


def run_command(*command: str) -> str:
    """The standard output. A non-zero exit code raises `InputError`."""
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    if result.returncode:
        raise InputError(
            "reports.command_failed", command=shlex.join(command), stderr=result.stderr.strip()
        )
    return result.stdout
