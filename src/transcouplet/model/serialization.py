"""Saving and loading a model directory: `model.json` and `weights.safetensors`."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from transcouplet.errors import InputError, translate_oom_error
from transcouplet.files import atomic_write, write_text
from transcouplet.messages import Message
from transcouplet.model.bundled import EXPORT_DIRECTORY, GRAPH_FILES, METADATA_FILE, WEIGHTS_FILE
from transcouplet.model.metadata import FORMAT_VERSION, ModelMetadata, load_metadata
from transcouplet.model.network import Network
from transcouplet.model.quantization import dequantize_state_dict, quantize_state_dict


def build_network(metadata: ModelMetadata, dropout: float = 0) -> Network:
    occasion_count = len(metadata.occasions)
    return Network(
        metadata.network, metadata.vocabulary, metadata.bert_width, dropout, occasion_count
    )


@dataclass(frozen=True)
class Model:
    metadata: ModelMetadata
    network: Network

    def save(self, directory: Path, int8: bool = False) -> None:
        state_dict = self.network.state_dict()
        weights = {name: weight.to("cpu", torch.float32) for name, weight in state_dict.items()}
        content = save(quantize_state_dict(self.network, weights) if int8 else weights)
        for name in GRAPH_FILES:  # they refer to the previous weights
            (directory / EXPORT_DIRECTORY / name).unlink(missing_ok=True)
        with atomic_write(directory / WEIGHTS_FILE) as temporary_path:
            temporary_path.write_bytes(content)
        update = {"format": FORMAT_VERSION, "weights_sha256": hashlib.sha256(content).hexdigest()}
        metadata = self.metadata.model_copy(update=update)
        write_text(directory / METADATA_FILE, metadata.model_dump_json() + "\n")

    @classmethod
    def load(cls, directory: Path) -> "Model":
        """Load onto the CPU. Nothing is unpickled."""
        metadata, path = load_metadata(directory), directory / WEIGHTS_FILE
        try:
            # Initialization draws random numbers, which must not advance the caller's generator.
            with translate_oom_error(Message("model.too_large")), torch.random.fork_rng(devices=[]):
                network = build_network(metadata)
                network.load_state_dict(dequantize_state_dict(load_file(path)))
        except (LookupError, RuntimeError, SafetensorError) as error:
            cause = " ".join(str(error).split())[:200]
            raise InputError("model.invalid_weights", path=str(path), cause=cause) from error
        return cls(metadata, network.eval())
