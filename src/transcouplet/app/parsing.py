"""Parsing a subcommand's arguments with typer, whose own help and errors are English only."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Literal, get_args, get_origin, get_type_hints

from pydantic import ValidationError
from typer import BadParameter, Typer, TyperException
from typer.core import TyperCommand

from transcouplet.app.help import format_command_help
from transcouplet.app.terminal import localize_output
from transcouplet.errors import InputError
from transcouplet.schema import convert_validation_errors


class _LocalizedCommand(TyperCommand):
    allow_extra_args = True  # so that `parse_args` reports them

    def get_help(self, ctx: Any) -> str:
        return "\n".join(map(localize_output, format_command_help(str(self.name), self.params)))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            extra_arguments = super().parse_args(ctx, args)
        except TyperException as error:
            raise _convert_usage_error(error, self) from None
        if extra_arguments:
            raise InputError("app.extra_arguments", arguments=" ".join(extra_arguments))
        ctx.params = {name: _decode_as_utf8(value) for name, value in ctx.params.items()}
        return []


def run_command(name: str, arguments: list[str]) -> int:
    """Import and run the subcommand `name`, and return its exit code."""
    module = import_module(f"transcouplet.app.commands.{name}")
    callback: Callable[..., None] = getattr(module, f"run_{name}")
    app = Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.command(name, cls=_LocalizedCommand)(callback)
    return app(arguments, prog_name="transcouplet", standalone_mode=False) or 0


def _decode_as_utf8(value: Any) -> Any:
    """Under an ASCII locale, Chinese arguments arrive as surrogate escapes. Paths keep theirs."""
    if isinstance(value, list | tuple):
        return [_decode_as_utf8(item) for item in value]
    if isinstance(value, str):
        return value.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return value


def _convert_usage_error(error: Any, command: TyperCommand) -> InputError:
    if isinstance(error, BadParameter) and error.param:
        is_option = error.param.param_type_name == "option"
        name = error.param.opts[0] if is_option else error.param.metavar
        if not isinstance(error.__cause__, ValidationError):
            return InputError("app.missing_parameter", name=name)
        details: dict[str, Any] = {**error.__cause__.errors()[0], "loc": [name]}
        annotation = get_type_hints(command.callback)[str(error.param.name)]
        if get_origin(annotation) is Literal:  # typer checks these itself, in English
            choices = ", ".join(map(repr, get_args(annotation)))
            details |= {"type": "literal_error", "ctx": {"expected": choices}}
        return convert_validation_errors([details])
    # typer does not export its other exception classes.
    if hasattr(error, "possibilities"):
        return InputError("app.unknown_option", name=error.option_name, command=command.name)
    return InputError("app.invalid_option_usage", name=error.option_name, command=command.name)
