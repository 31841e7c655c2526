"""Nested settings as flat rows, for tables that compare runs."""

import json
from collections.abc import Mapping
from typing import Any


def flatten_settings(settings: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Each leaf value as text, by its dotted path."""
    leaves: dict[str, str] = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            leaves |= flatten_settings(value, f"{prefix}{key}.")
        else:
            leaves[f"{prefix}{key}"] = _format_setting(value)
    return leaves


def _format_setting(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_format_setting, value))}]"
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # 2.0 and 2 are the same setting
    return value if isinstance(value, str) else json.dumps(value)
