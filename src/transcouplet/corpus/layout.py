"""The layouts of a corpus file. This module has no heavy imports, for the command line's help."""

from typing import Literal

# "-reversed" puts the lower line first.
Layout = Literal[
    "auto",
    "table",
    "inline",
    "alternate",
    "labels",
    "json",
    "table-reversed",
    "inline-reversed",
    "alternate-reversed",
]
