"""`transcouplet export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from transcouplet.app.terminal import print_notes
from transcouplet.messages import Message


def run_export(directory: Annotated[Path, Argument(metavar="DIRECTORY")]) -> None:
    from transcouplet.model.export import export_model

    export_model(directory)
    print_notes([Message("app.model_exported", directory=str(directory))])
