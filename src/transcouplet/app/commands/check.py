"""`transcouplet check`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from shutil import get_terminal_size
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from transcouplet.app.display import format_suggestions, format_verdict
from transcouplet.app.options import (
    InputOption,
    JsonOption,
    ModelOption,
    ScriptOption,
    TonesOption,
)
from transcouplet.app.responses import needs_repair
from transcouplet.app.terminal import EXIT_FAILURE, print_json, print_notes, print_stdout
from transcouplet.corpus.layout import Layout
from transcouplet.corpus.reading import NumberedPair, SkippedRow, read_pairs
from transcouplet.corpus.rows import get_display_name
from transcouplet.errors import InputError
from transcouplet.form.checker import Verdict, check
from transcouplet.messages import Message

if TYPE_CHECKING:
    from transcouplet import Writer
    from transcouplet.generation.suggestions import Suggestion


def run_check(
    upper: Annotated[str | None, Argument(metavar="UPPER")] = None,
    lower: Annotated[str | None, Argument(metavar="LOWER")] = None,
    tones: TonesOption = "either",
    suggest: Annotated[bool, Option("--suggest")] = False,
    script: ScriptOption = "auto",
    input_path: InputOption = None,
    layout: Annotated[Layout, Option("--layout", metavar="LAYOUT")] = "auto",
    model_directory: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    reporter = _VerdictReporter(tones, suggest, script, model_directory, as_json)
    if upper is not None and lower is not None and input_path is None:
        ok = reporter.report_couplet(upper, lower)
    elif upper is None and input_path is not None:
        ok = reporter.report_file(input_path, layout)
    else:
        raise InputError("app.check_arguments")
    if not ok:
        raise Exit(EXIT_FAILURE)


@dataclass
class _VerdictReporter:
    """Checks couplets and prints the verdicts. Its `report_` methods return whether all passed."""

    tones: TonesOption
    suggest: bool
    script: ScriptOption
    model_directory: Path | None
    as_json: bool

    @cached_property
    def writer(self) -> "Writer":
        from transcouplet import Writer

        return Writer(self.model_directory)

    def report_couplet(self, upper: str, lower: str) -> bool:
        verdict = check(upper, lower, self.tones)
        self._print_verdict(verdict, row=None)
        return verdict.ok

    def report_file(self, path: Path, layout: Layout) -> bool:
        corpus = read_pairs(path, layout)
        if not corpus.pairs:
            raise InputError("app.no_couplets", source=get_display_name(path))
        print_notes(corpus.notes)
        entries: list[NumberedPair | SkippedRow] = [*corpus.pairs, *corpus.failures]
        passed_count = sum(map(self._report_row, sorted(entries, key=lambda entry: entry.row)))
        summary = Message("app.pass_count", passed_count=passed_count, row_count=len(entries))
        print_notes([summary, Message("form.scope")])
        return passed_count == len(entries)

    def _report_row(self, entry: NumberedPair | SkippedRow) -> bool:
        try:
            if isinstance(entry, SkippedRow):
                raise InputError(entry.message)
            verdict = check(entry.upper, entry.lower, self.tones)
        except InputError as error:
            print_notes([error.message], entry.row)
            if self.as_json:
                failure = {"ok": False, "error": error.message, "code": error.code}
                print_json({"row": entry.row, **failure})
            return False
        self._print_verdict(verdict, entry.row)
        return verdict.ok

    def _print_verdict(self, verdict: Verdict, row: int | None) -> None:
        fields: dict[str, Any] = {"row": row, **vars(verdict)} if row else {**vars(verdict)}
        if self.suggest:
            fields["suggestions"] = self._find_suggestions(verdict, row)
        if self.as_json:
            print_json(fields)
            return
        rows = list(format_verdict(verdict, get_terminal_size().columns))
        if not row:  # for a file, the summary states the scope once
            rows.append(verdict.scope)
        if self.suggest and needs_repair(verdict):
            rows += format_suggestions(fields["suggestions"])
        print_stdout(*([Message("app.row_heading", row=row), *rows, ""] if row else rows))

    def _find_suggestions(self, verdict: Verdict, row: int | None) -> "list[Suggestion]":
        if not needs_repair(verdict):
            return []
        writer, lines = self.writer, (verdict.upper.text, verdict.lower.text)
        try:
            return writer.suggest(*lines, tones=self.tones, script=self.script)
        except InputError as error:  # such as a line that is too long to repair; the verdict holds
            print_notes([error.message], row)
            return []
