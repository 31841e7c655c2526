"""A CTranslate2 model in int8, with our hidden size, layer counts and vocabulary."""

from pathlib import Path

import numpy as np
from ctranslate2.specs import TransformerSpec

from transcouplet.model.config import HEAD_DIM
from transcouplet.model.metadata import ModelMetadata


def write_model(metadata: ModelMetadata, directory: Path) -> None:
    """Its weights are random, since lengths are forced and so the work is the same."""
    config, tokens = metadata.network, [*metadata.vocabulary.tokens, "</s>"]
    hidden_size, generator = config.width, np.random.default_rng(0)
    layers = (config.encoder_layers, config.decoder_layers)
    spec = TransformerSpec.from_config(layers, hidden_size // HEAD_DIM)

    def fill_weight(part, rows: int, columns: int = hidden_size) -> None:
        part.weight = generator.normal(0, 0.05, (rows, columns)).astype(np.float32)

    for embedding in spec.encoder.embeddings[0], spec.decoder.embeddings, spec.decoder.projection:
        fill_weight(embedding, len(tokens))
    normalized_parts = [spec.encoder, spec.decoder]
    for layer in (*spec.encoder.layer, *spec.decoder.layer):
        fill_weight(layer.ffn.linear_0, config.feed_forward)
        fill_weight(layer.ffn.linear_1, hidden_size, config.feed_forward)
        attentions = [(layer.self_attention, (3, 1))]
        attentions += [(layer.attention, (1, 2, 1))] if hasattr(layer, "attention") else []
        for attention, sizes in attentions:
            for linear, size in zip(attention.linear, sizes, strict=True):
                fill_weight(linear, size * hidden_size)
        normalized_parts += [layer.ffn, *(attention for attention, _ in attentions)]
    for part in normalized_parts:
        part.layer_norm.gamma = np.ones(hidden_size, np.float32)
        part.layer_norm.beta = np.zeros(hidden_size, np.float32)
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.validate()
    spec.optimize("int8")
    directory.mkdir()
    spec.save(str(directory))
