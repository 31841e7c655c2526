"""One module a subcommand. `commands/NAME.py` defines `run_NAME`; `help.toml` has its help."""

COMMAND_NAMES = ("compose", "write", "check", "scroll", "print", "serve", "score", "export")
