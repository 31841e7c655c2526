"""`model.json`: all that inference needs beside the weights and BERT. Imports no torch."""

from pathlib import Path
from typing import Any

from pydantic import Field

from transcouplet.errors import InputError
from transcouplet.features.encoder import PinnedEncoder
from transcouplet.features.vocabulary import Vocabulary
from transcouplet.files import compute_sha256, read_json
from transcouplet.model.bundled import (
    DECODE_FILE,
    EXPORT_DIRECTORY,
    METADATA_FILE,
    MODEL_FILES,
    WEIGHTS_FILE,
)
from transcouplet.model.config import NetworkConfig
from transcouplet.schema import StrictConfig

FORMAT_VERSION = 2
GRAPH_VERSION = 1  # of the exported graphs' inputs and outputs


class ModelMetadata(StrictConfig):
    """Format 1 has none of `network.conditions`, `occasions` and `weights_sha256`."""

    format: int = FORMAT_VERSION
    network: NetworkConfig
    encoder: PinnedEncoder | None = None
    bert_width: int = 0
    pos_hmm: bool = False
    both_directions: bool = False
    occasions: tuple[str, ...] = ()  # the keys of the occasion embedding's rows
    weights_sha256: str | None = None
    training: dict[str, Any] = Field(default_factory=dict)  # informational only
    vocabulary: Vocabulary
    stock_phrases: dict[str, float] = Field(default_factory=dict)


def load_metadata(directory: Path) -> ModelMetadata:
    """Validate a model directory, including the SHA-256 of its weights."""
    for name in MODEL_FILES:
        if not (directory / name).is_file():
            raise InputError("model.missing_file", directory=str(directory), name=name)
    metadata, weights_path = _parse_metadata(directory / METADATA_FILE), directory / WEIGHTS_FILE
    expected = metadata.weights_sha256
    if expected and (actual := compute_sha256(weights_path)) != expected:
        raise InputError(
            "model.checksum_mismatch", path=str(weights_path), actual=actual, expected=expected
        )
    return metadata


def _parse_metadata(path: Path) -> ModelMetadata:
    try:
        stored = read_json(path)
        version = int(stored["format"])
    except (ValueError, LookupError, TypeError) as error:
        raise InputError("model.invalid_json", path=str(path), cause=str(error)) from error
    if version > FORMAT_VERSION:
        raise InputError(
            "model.newer_format", path=str(path), version=version, supported=FORMAT_VERSION
        )
    try:
        return ModelMetadata.parse(stored)
    except InputError as error:
        raise InputError("model.unsupported", path=str(path), cause=error.message) from error


def read_decode_settings(directory: Path) -> dict[str, Any]:
    """The unvalidated settings that the `export` stage stored, if any."""
    path = directory / EXPORT_DIRECTORY / DECODE_FILE
    try:
        return dict(read_json(path)) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise InputError("inference.invalid_settings", path=str(path), cause=str(error)) from error


def compute_graph_key(directory: Path, metadata: ModelMetadata) -> str:
    """Stored in each exported graph, which is valid only for one weights file and interface."""
    weights_sha256 = metadata.weights_sha256 or compute_sha256(directory / WEIGHTS_FILE)
    return f"{GRAPH_VERSION}:{weights_sha256}"
