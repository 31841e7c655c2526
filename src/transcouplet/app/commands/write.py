"""`transcouplet write`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import transcouplet
from transcouplet.app.options import (
    BlocklistOption,
    CountOption,
    InputOption,
    JsonOption,
    ModelOption,
    OccasionOption,
    ScriptOption,
    SeedOption,
    TonesOption,
)
from transcouplet.app.responses import build_write_response
from transcouplet.app.terminal import (
    EXIT_FAILURE,
    print_json,
    print_notes,
    print_stdout,
    track_progress,
)
from transcouplet.corpus.lines import read_source_lines
from transcouplet.corpus.rows import get_display_name
from transcouplet.corpus.words import read_blocklist
from transcouplet.errors import InputError
from transcouplet.generation.requests import WriteRequest, normalize_options
from transcouplet.messages import Message


def run_write(
    line: Annotated[str | None, Argument(metavar="LINE")] = None,
    n: CountOption = 1,
    pattern: Annotated[str | None, Option("--pattern", metavar="PATTERN")] = None,
    include: Annotated[list[str] | None, Option("--include", metavar="WORD")] = None,
    occasion: OccasionOption = None,
    writes_upper: Annotated[bool, Option("--upper")] = False,
    temperature: Annotated[float, Option("--temperature", metavar="T")] = 0,
    seed: SeedOption = None,
    tones: TonesOption = "either",
    script: ScriptOption = "auto",
    blocklist_path: BlocklistOption = None,
    input_path: InputOption = None,
    model_directory: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    if (line is None) == (input_path is None):
        raise InputError("app.write_arguments")
    if str(input_path) == str(blocklist_path) == "-":
        raise InputError("app.standard_input_twice")
    options: dict[str, Any] = {
        "n": n,
        "pattern": pattern,
        "include": include or (),
        "occasion": occasion,
        "upper": writes_upper,
        "temperature": temperature,
        "seed": seed,
        "tones": tones,
        "script": script,
        "blocklist": read_blocklist(blocklist_path) if blocklist_path else (),
    }
    # Validation that needs no model runs before the model loads.
    request = WriteRequest.parse({"line": line or "", **options})
    if input_path is not None:
        _write_file(input_path, model_directory, request, as_json)
    else:
        request.normalize()
        answers = transcouplet.Writer(model_directory).write(request.line, **options)
        _print_answers(request.line, answers, request, as_json)


def _write_file(
    path: Path, model_directory: Path | None, request: WriteRequest, as_json: bool
) -> None:
    """Print one row for each row of the file, so that the two stay aligned."""
    normalize_options(request)
    if not any(lines := read_source_lines(path)):
        raise InputError("app.no_lines", source=get_display_name(path))
    options = request.model_dump(exclude={"line"})
    results = transcouplet.Writer(model_directory).write_batch(filter(None, lines), **options)
    has_failure = False
    for row, line in enumerate(track_progress(lines, len(lines)), 1):
        result = next(results) if line else []
        if not isinstance(result, InputError):
            _print_answers(line, result, request, as_json, row)
            continue
        has_failure = True
        print_notes([result.message], row)
        if as_json:
            print_json({"line": line, "answers": [], "error": result.message, "code": result.code})
        else:
            print_stdout("")
    if has_failure:
        raise Exit(EXIT_FAILURE)


def _print_answers(
    line: str,
    answers: "list[transcouplet.Answer]",
    request: WriteRequest,
    as_json: bool,
    row: int | None = None,
) -> None:
    if as_json:
        print_json(build_write_response(line, answers, upper=request.upper))
    else:
        texts = [answer.text for answer in answers]
        print_stdout(*(["\t".join(texts)] if row else texts))
    notes = list(dict.fromkeys(note for answer in answers for note in answer.notes))
    if 0 < len(answers) < request.n:
        notes.append(Message("app.too_few_answers", answer_count=len(answers), n=request.n))
    print_notes(notes, row)
