"""Results as JSON, with every `Message` in them translated."""

import json
from dataclasses import fields, is_dataclass
from typing import Any

from transcouplet.messages import Language, localize


def serialize_json(value: object, language: Language) -> bytes:
    """UTF-8. A lone surrogate, which a path or an invalid request may hold, is escaped."""
    localized = _localize_nested(value, language)
    text = json.dumps(localized, ensure_ascii=False, separators=(",", ":"), default=str)
    return text.encode(errors="backslashreplace")


def _localize_nested(value: Any, language: Language) -> Any:
    """A copy of `value` with its messages translated, and with dataclasses as dictionaries."""
    if isinstance(value, str):
        return localize(value, language)
    if isinstance(value, list | tuple):
        return [_localize_nested(item, language) for item in value]
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {key: _localize_nested(item, language) for key, item in value.items()}
    return value
