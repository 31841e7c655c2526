"""The `transcouplet` command, which imports only the subcommand that it runs."""

import gc
import sys

from transcouplet.app.commands import COMMAND_NAMES
from transcouplet.app.help import format_main_help
from transcouplet.app.language import LANGUAGES, get_locale_language
from transcouplet.app.terminal import (
    EXIT_BAD_INPUT,
    configure_utf8_streams,
    output_language,
    print_stderr,
    print_stdout,
)
from transcouplet.errors import InputError, describe_os_error, translate_oom_error
from transcouplet.messages import Message

# Loading the pinyin tables allocates many long-lived containers, which the collector would
# traverse repeatedly at its default threshold.
GC_THRESHOLD = 1_000_000


def main() -> None:
    gc.set_threshold(GC_THRESHOLD)
    configure_utf8_streams()
    exit_code = run_cli(sys.argv[1:])
    gc.freeze()  # skips the collections at exit
    sys.exit(exit_code)


def run_cli(arguments: list[str]) -> int:
    """Run the command, report any error, and return the exit code."""
    output_language.set(get_locale_language())
    try:
        with translate_oom_error(Message("app.memory_advice")):
            return _dispatch_command(_consume_language_option(arguments))
    except InputError as error:
        print_stderr(error.message)
    except OSError as error:
        path = error.filename or "transcouplet"
        print_stderr(Message("app.os_error", path=path, reason=describe_os_error(error)))
    return EXIT_BAD_INPUT


def _consume_language_option(arguments: list[str]) -> list[str]:
    """Apply and remove `--lang` before parsing, so that help and usage errors follow it too."""
    remaining, iterator = [], iter(arguments)
    for argument in iterator:
        name, has_value, value = argument.partition("=")
        if argument == "--":
            remaining += [argument, *iterator]
        elif name != "--lang":
            remaining.append(argument)
        elif (language := value if has_value else next(iterator, "")) in LANGUAGES:
            output_language.set(language)
        else:
            raise InputError("app.invalid_language", value=language, choices=", ".join(LANGUAGES))
    return remaining


def _dispatch_command(arguments: list[str]) -> int:
    if not arguments:
        print_stderr(*format_main_help())
        return EXIT_BAD_INPUT
    name, *command_arguments = arguments
    if name == "--help":
        print_stdout(*format_main_help())
        return 0
    if name not in COMMAND_NAMES:
        raise InputError("app.unknown_command", name=name, choices=", ".join(COMMAND_NAMES))

    from transcouplet.app.parsing import run_command

    return run_command(name, command_arguments)
