"""The initial model of a run: a new one, or a pretrained one with an extended vocabulary."""

from pathlib import Path

import torch
from torch import nn

from transcouplet.errors import InputError
from transcouplet.features.occasions import load_occasions
from transcouplet.features.parquet import get_shard_path, read_ids, read_vectors, read_vocabulary
from transcouplet.features.vocabulary import SPECIAL_TOKENS
from transcouplet.model.metadata import ModelMetadata
from transcouplet.model.network import Network
from transcouplet.model.serialization import Model, build_network
from transcouplet.training.params import TrainingPlan
from transcouplet.training.phrases import find_stock_phrases
from transcouplet.training.priming import initialize_embedding, prime_network


def initialize_model(plan: TrainingPlan, features_directory: Path, init_from: Path) -> Model:
    is_new = plan.variant.network and not plan.budget.pretraining
    pretrained = None if is_new else _load_pretrained_model(init_from)
    metadata = _create_metadata(
        plan, features_directory, pretrained.metadata if pretrained else None
    )
    torch.manual_seed(plan.seed)
    network = build_network(metadata, plan.budget.dropout)
    stored_vocabulary, counts = read_vocabulary(features_directory / "vocabulary.parquet")
    rows = stored_vocabulary.get_ids(metadata.vocabulary.tokens)
    if "glyph" in metadata.network.features:
        pixels = torch.tensor(read_vectors(features_directory / "glyphs.parquet", "glyph")[rows])
        glyphs = pixels / 255
        if metadata.network.has_token_embedding:  # which raw bitmaps would dominate
            glyphs = nn.functional.normalize(glyphs - glyphs.mean(0))
        network.embedding.get_parameter("tables.glyph.weight").data[:] = glyphs
    if "bert_table" in plan.variant.get_required_features(plan.recipe):
        path = features_directory / "bert_table.parquet"
        vectors = torch.tensor(read_vectors(path, "vector")[rows])
        if "bert_table" in metadata.network.features:
            initialize_embedding(network.embedding.get_parameter("characters.weight"), vectors)
        if plan.variant.is_primed(plan.recipe):
            prime_network(network, vectors, torch.tensor(counts)[rows])
    if pretrained:
        load_pretrained_weights(network, pretrained.network)
    return Model(metadata, network)


def _create_metadata(
    plan: TrainingPlan, features_directory: Path, pretrained: ModelMetadata | None
) -> ModelMetadata:
    variant = plan.variant
    config = variant.network or (pretrained.network if pretrained else None)
    assert config is not None
    stored_vocabulary, counts = read_vocabulary(features_directory / "vocabulary.parquet")
    frequent_ids = [i for i, count in enumerate(counts) if count >= variant.min_count]  # sorted
    token_ids = [*range(len(SPECIAL_TOKENS)), *frequent_ids[: variant.max_characters]]
    occasions = tuple(load_occasions()) if "occasion" in config.conditions else ()
    stock_phrases = (pretrained.stock_phrases if pretrained else {}) or find_stock_phrases(
        *read_ids(features_directory / "ids/train.parquet", "characters"), stored_vocabulary
    )
    uses_bert = "bert" in config.features
    first_shard = get_shard_path(features_directory / "bert", "valid", 0)
    return ModelMetadata(
        network=config,
        encoder=plan.encoder if uses_bert else None,
        bert_width=read_vectors(first_shard, "upper").shape[1] if uses_bert else 0,
        pos_hmm=plan.pos_hmm,
        both_directions=variant.reversed_share > 0,
        occasions=(pretrained.occasions if pretrained else ()) or occasions,
        vocabulary=stored_vocabulary.select_tokens(
            token_ids, prefix=pretrained.vocabulary if pretrained else None
        ),
        stock_phrases=stock_phrases,
    )


def _load_pretrained_model(directory: Path) -> Model:
    model = Model.load(directory)
    if not model.metadata.network.aligned:
        raise InputError("training.init_from_not_aligned", directory=str(directory))
    return model


@torch.no_grad()
def load_pretrained_weights(network: Network, pretrained: Network) -> None:
    """`network` may have more tokens and more conditions than `pretrained`."""
    weights = network.state_dict()
    for name, weight in pretrained.state_dict().items():
        weights[name][: len(weight)] = weight
    embedding = pretrained.output_embedding
    # Added tokens start near the mean of the rarest pretrained ones.
    network.output_embedding[len(embedding) :] += embedding[-100:].mean(0)


@torch.no_grad()
def interpolate_weights(network: Network, pretrained: Network, fraction: float) -> None:
    """Move the shared weights by `fraction` towards `pretrained`, to limit forgetting."""
    weights = network.state_dict()
    for name, weight in pretrained.state_dict().items():
        weights[name].lerp_(weight.to(weights[name].device), fraction)
