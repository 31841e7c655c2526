"""From prompts to the encoder's states."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from transcouplet.errors import InputError
from transcouplet.features.ids import encode_lines
from transcouplet.features.vocabulary import UNKNOWN_ID, Ids
from transcouplet.form.text import WILDCARD
from transcouplet.inference.checkpoint import run_step_callback
from transcouplet.inference.engine import Arrays, Engine, Floats
from transcouplet.inference.prompt import Prompt
from transcouplet.model.config import ABSENT_ID, KEYWORD_LENGTH, MAX_KEYWORDS
from transcouplet.model.metadata import ModelMetadata


class EncodedSources(NamedTuple):
    source_ids: Ids  # [rows, length]
    memory: Floats  # [rows, length, hidden_size]
    positional: Floats  # the same


def validate_prompt(prompt: Prompt, metadata: ModelMetadata) -> None:
    """Reject a direction or condition that the model lacks. Any model takes forced characters."""
    if prompt.upper and not metadata.both_directions:
        raise InputError("inference.lower_only")
    requested = {
        "keywords": prompt.keywords,
        "occasion": prompt.occasion,
        "hidden_source": WILDCARD in prompt.source,
    }
    for condition, is_requested in requested.items():
        if is_requested and condition not in metadata.network.conditions:
            raise InputError("inference.missing_condition", condition=condition)
    if prompt.occasion and prompt.occasion not in metadata.occasions:
        choices = ", ".join(metadata.occasions)
        raise InputError("inference.missing_occasion", occasion=prompt.occasion, choices=choices)
    if len(prompt.keywords) > MAX_KEYWORDS or any(len(w) > KEYWORD_LENGTH for w in prompt.keywords):
        raise InputError(
            "inference.invalid_keywords",
            keywords=" ".join(prompt.keywords),
            count=MAX_KEYWORDS,
            length=KEYWORD_LENGTH,
        )


def has_conditions(prompt: Prompt, metadata: ModelMetadata) -> bool:
    """Whether the network's input differs from that of `prompt.drop_conditions()`."""
    sees_forced = "forced" in metadata.network.conditions and prompt.forced.strip(WILDCARD)
    return bool(sees_forced or prompt.keywords or prompt.occasion)


def encode_prompts(engine: Engine, prompts: Sequence[Prompt]) -> EncodedSources:
    """For prompts of one length. Equal prompts are encoded once."""
    indices: dict[Prompt, int] = {}
    rows = [indices.setdefault(prompt, len(indices)) for prompt in prompts]
    inputs = build_encoder_inputs(list(indices), engine.metadata)
    run_step_callback()
    outputs = inputs["characters"], *engine.encode_source(inputs, [p.source for p in indices])
    if len(indices) < len(prompts):
        outputs = tuple(output[rows] for output in outputs)
    return EncodedSources(*outputs)


def build_encoder_inputs(prompts: Sequence[Prompt], metadata: ModelMetadata) -> Arrays:
    config, vocabulary = metadata.network, metadata.vocabulary
    sources = [prompt.source for prompt in prompts]
    shape = len(sources), len(sources[0])
    ids = encode_lines(sources, vocabulary, config.features, metadata.pos_hmm)
    if len(ids) > 1:  # pinyin and POS are unknown where the source is hidden
        is_hidden = np.array([symbol == WILDCARD for symbol in "".join(sources)])
        ids = {kind: np.where(is_hidden, UNKNOWN_ID, values) for kind, values in ids.items()}
    inputs: Arrays = {kind: values.reshape(shape) for kind, values in ids.items()}
    inputs["is_reversed"] = np.array([prompt.upper for prompt in prompts], np.int64)

    # Training shows no punctuation or unknown token as a condition.
    if "forced" in config.conditions:
        forced = vocabulary.get_ids("".join(p.forced.ljust(shape[1], WILDCARD) for p in prompts))
        forced[(forced == UNKNOWN_ID) | vocabulary.is_punctuation[forced]] = ABSENT_ID
        inputs["forced"] = forced.reshape(shape)
    if "keywords" in config.conditions:
        keywords = np.full((len(prompts), MAX_KEYWORDS, KEYWORD_LENGTH), ABSENT_ID, np.int64)
        for row, prompt in enumerate(prompts):
            for index, word in enumerate(prompt.keywords):
                if UNKNOWN_ID not in (word_ids := vocabulary.get_ids(word)):
                    keywords[row, index, : len(word)] = word_ids
        inputs["keywords"] = keywords
    if "occasion" in config.conditions:
        occasions = [
            metadata.occasions.index(p.occasion) if p.occasion else ABSENT_ID for p in prompts
        ]
        inputs["occasion"] = np.array(occasions, np.int64)
    return inputs
