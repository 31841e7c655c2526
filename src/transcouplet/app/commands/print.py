"""`transcouplet print`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from transcouplet.app.options import JsonOption, LowerArgument, ScriptOption, UpperArgument
from transcouplet.app.terminal import print_json, print_notes
from transcouplet.errors import InputError, describe_os_error
from transcouplet.files import atomic_write
from transcouplet.messages import Message
from transcouplet.printing import PrintRequest, PrintStyle, render_pdf


def run_print(
    upper: UpperArgument,
    lower: LowerArgument,
    output_path: Annotated[Path, Option("-o", "--output", metavar="FILE.pdf")],
    scroll: Annotated[str | None, Option("--scroll", metavar="TEXT")] = None,
    size: Annotated[str | None, Option("--size", metavar="SIZE")] = None,
    paper: Annotated[str | None, Option("--paper", metavar="PAPER")] = None,
    style: Annotated[PrintStyle, Option("--style", metavar="STYLE")] = "red",
    font_path: Annotated[Path | None, Option("--font", metavar="FILE")] = None,
    script: ScriptOption = "auto",
    as_json: JsonOption = False,
) -> None:
    # The file is replaced, so a slip such as `-o brush.ttf` would destroy it.
    if output_path.suffix.lower() != ".pdf":
        raise InputError("app.output_not_pdf", path=str(output_path))
    request = PrintRequest.parse(
        {
            "upper": upper,
            "lower": lower,
            "scroll": scroll,
            "size": size,
            "paper": paper,
            "style": style,
            "script": script,
        }
    )
    content = render_pdf(request, font_path)
    try:
        with atomic_write(output_path) as temporary_path:
            temporary_path.write_bytes(content)
    except OSError as error:
        reason = describe_os_error(error)
        raise InputError("app.cannot_write", path=str(output_path), reason=reason) from error
    if as_json:
        print_json({"output": str(output_path), "bytes": len(content)})
    else:
        print_notes([Message("app.pdf_written", path=str(output_path))])
