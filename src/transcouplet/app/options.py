"""Arguments and options that several commands take. Their help is in `messages/help.toml`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from transcouplet.form.script import ScriptOption as Script
from transcouplet.form.tones import ToneOption as Tones

UpperArgument = Annotated[str, Argument(metavar="UPPER")]
LowerArgument = Annotated[str, Argument(metavar="LOWER")]
BlocklistOption = Annotated[Path | None, Option("--blocklist", metavar="FILE")]
CountOption = Annotated[int, Option("-n", metavar="N")]
InputOption = Annotated[Path | None, Option("--input", metavar="FILE")]
JsonOption = Annotated[bool, Option("--json")]
ModelOption = Annotated[Path | None, Option("--model", metavar="DIRECTORY")]
OccasionOption = Annotated[str | None, Option("--occasion", metavar="NAME")]
ScriptOption = Annotated[Script, Option("--script", metavar="SCRIPT")]
SeedOption = Annotated[int | None, Option("--seed", metavar="N")]
TonesOption = Annotated[Tones, Option("--tones", metavar="SYSTEM")]
