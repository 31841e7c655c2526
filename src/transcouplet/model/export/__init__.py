"""Adding ONNX graphs to a model directory, so that it runs without torch."""

from importlib.util import find_spec
from pathlib import Path

from transcouplet.errors import InputError
from transcouplet.model.metadata import ModelMetadata, load_metadata, read_decode_settings


def is_exportable(metadata: ModelMetadata) -> bool:
    return "bert" not in metadata.network.features


def export_model(directory: Path) -> None:
    """Write the graphs, in int8 unless `int8` is false in the model's decoding settings."""
    metadata = load_metadata(directory)
    if not is_exportable(metadata):
        raise InputError("inference.export_bert", directory=str(directory))
    if missing := [name for name in ("torch", "onnx", "onnxscript") if not find_spec(name)]:
        raise InputError("inference.export_needs_extra", packages=", ".join(missing))
    from transcouplet.model.export.tracing import write_graphs

    write_graphs(directory, int8=read_decode_settings(directory).get("int8", True))
