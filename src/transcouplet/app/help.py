"""The text of `--help`, from the catalogue's area `help`."""

from collections.abc import Iterator, Sequence
from typing import Any

from transcouplet.app.commands import COMMAND_NAMES
from transcouplet.app.terminal import localize_output
from transcouplet.messages import Message, load_templates


def format_main_help() -> Iterator[str]:
    yield from (Message("help.usage", usage="transcouplet COMMAND [OPTIONS]"), "")
    yield Message("help.program")
    commands = [(name, Message(f"help.command_{name}")) for name in COMMAND_NAMES]
    yield from _format_section(Message("help.commands"), commands)
    yield from _format_section(Message("help.options"), _get_global_options())


def format_command_help(name: str, parameters: Sequence[Any]) -> Iterator[str]:
    """`parameters` are typer's arguments and options of the subcommand `name`."""
    arguments, options, usage = [], [], ["transcouplet", name]
    for parameter in parameters:
        description = _describe_parameter(name, parameter)
        if parameter.param_type_name == "argument":
            arguments.append((parameter.metavar, description))
            usage.append(parameter.metavar if parameter.required else f"[{parameter.metavar}]")
        else:
            options.append((f"{', '.join(parameter.opts)} {parameter.metavar or ''}", description))
    yield from (Message("help.usage", usage=" ".join([*usage, "[OPTIONS]"])), "")
    yield Message(f"help.command_{name}")
    if arguments:
        yield from _format_section(Message("help.arguments"), arguments)
    yield from _format_section(Message("help.options"), options + _get_global_options())


def _describe_parameter(command_name: str, parameter: Any) -> Message:
    """The entry `COMMAND_PARAMETER` if there is one, and otherwise the shared `PARAMETER`."""
    key = f"{command_name}_{parameter.name}"
    description = Message(f"help.{key if key in load_templates('help') else parameter.name}")
    if parameter.default is None or parameter.default is False:
        return description
    return Message("help.with_default", description=description, default=parameter.default)


def _get_global_options() -> list[tuple[str, Message]]:
    return [("--lang en|zh", Message("help.lang")), ("--help", Message("help.help"))]


def _format_section(heading: Message, entries: list[tuple[str, Message]]) -> Iterator[str]:
    yield from ("", heading)
    width = max(len(term) for term, _ in entries)
    for term, description in entries:
        yield f"  {term:<{width}}  {localize_output(description)}"
