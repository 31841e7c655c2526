"""Selecting the language of a command or an HTTP request."""

import locale
import os
import re
from typing import cast, get_args

from transcouplet.messages import Language

LANGUAGES: tuple[Language, ...] = get_args(Language)

_LANGUAGE_RANGE = re.compile(
    r"(?:^|,)\s*(en|zh)(?:-[\w-]+)?\s*(?:;\s*q=([01](?:\.\d*)?)\s*)?(?=,|$)"
)


def get_locale_language() -> Language:
    names = (os.environ.get(variable) for variable in ("LC_ALL", "LC_MESSAGES", "LANG"))
    # Windows sets none of these, and names its locales like "Chinese (Simplified)_China".
    name = next(filter(None, names), None) or locale.setlocale(locale.LC_CTYPE)
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def parse_accept_language(header: str) -> Language:
    """The supported language with the highest quality value; English if there is none."""
    ranges = [(tag, float(q or 1)) for tag, q in _LANGUAGE_RANGE.findall(header.lower())]
    tag, quality = max(ranges, key=lambda entry: entry[1], default=("en", 1))
    return cast(Language, tag) if quality else "en"
