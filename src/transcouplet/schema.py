"""The base class of params and requests, and pydantic's errors as catalogue messages."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from transcouplet.errors import InputError
from transcouplet.messages import Message

MAX_REPORTED_ERRORS = 10

# The message code of each pydantic error type. Templates take the keys of the error's `ctx`.
_REASON_CODES = {
    "greater_than": "runtime.greater_than",
    "greater_than_equal": "runtime.greater_than_equal",
    "less_than": "runtime.less_than",
    "less_than_equal": "runtime.less_than_equal",
    "multiple_of": "runtime.multiple_of",
    "string_too_short": "runtime.too_short",
    "too_short": "runtime.too_short",
    "string_too_long": "runtime.too_long",
    "too_long": "runtime.too_long",
    "string_pattern_mismatch": "runtime.pattern_mismatch",
    "finite_number": "runtime.expected_finite_number",
    **dict.fromkeys(["int_type", "int_parsing", "int_from_float"], "runtime.expected_integer"),
    **dict.fromkeys(["float_type", "float_parsing"], "runtime.expected_number"),
    **dict.fromkeys(["bool_type", "bool_parsing"], "runtime.expected_boolean"),
    **dict.fromkeys(["string_type", "string_unicode", "path_type"], "runtime.expected_string"),
    **dict.fromkeys(["list_type", "tuple_type", "frozen_set_type"], "runtime.expected_list"),
    **dict.fromkeys(["dict_type", "model_type", "model_attributes_type"], "runtime.expected_dict"),
}


class StrictConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Any) -> Self:
        """Validate `values`. Raises `InputError` with the path of each invalid key or value."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise convert_validation_errors(error.errors()) from None


def convert_validation_errors(
    errors: Sequence[Mapping[str, Any]], *, path_start: int = 0
) -> InputError:
    """One `InputError` for pydantic's `errors()`. `path_start=1` drops FastAPI's "body" prefix.

    A validator that raises `InputError`, or `ValueError(Message(...))`, keeps its translation.
    """
    *messages, combined = (
        _describe_error(error, ".".join(map(str, error["loc"][path_start:])))
        for error in errors[:MAX_REPORTED_ERRORS]
    )
    for message in reversed(messages):
        combined = Message("runtime.several_errors", first=message, rest=combined)
    return InputError(combined)


def _describe_error(error: Mapping[str, Any], path: str) -> Message:
    if error["type"] == "extra_forbidden":
        return Message("runtime.unknown_key", parameter=path)
    if error["type"] == "missing":
        return Message("runtime.missing_key", parameter=path)
    if error["type"] == "value_error":
        cause = error["ctx"]["error"]
        reason = cause.args[0] if cause.args else ""
        if path:
            return Message("runtime.invalid_section", parameter=path, reason=reason)
        return reason if isinstance(reason, Message) else Message("runtime.invalid", reason=reason)
    reason, value = _describe_reason(error), reprlib.repr(error["input"])
    if not path:
        return Message("runtime.invalid_input", reason=reason, value=value)
    return Message("runtime.invalid_value", parameter=path, reason=reason, value=value)


def _describe_reason(error: Mapping[str, Any]) -> str:
    """A `Message`, or pydantic's English text for an uncommon error type."""
    context = error.get("ctx", {})
    if error["type"] in ("literal_error", "enum"):
        return Message("runtime.expected_choice", choices=context["expected"].replace(" or ", ", "))
    if code := _REASON_CODES.get(error["type"]):
        return Message(code, **context)
    return str(error["msg"])
