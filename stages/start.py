"""The model directory that `finetuned` is initialized from."""

from pathlib import Path

from stages.runtime import resolve_user_path
from transcouplet.model.bundled import BUNDLED_MODEL


def resolve_initial_model(init_from: str | None) -> Path:
    return resolve_user_path(init_from) if init_from else BUNDLED_MODEL
