"""Incremental decoding: the cached state of a batch of prompts, with classifier-free guidance."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from transcouplet.features.grouping import group_indices
from transcouplet.features.vocabulary import START_ID, Ids
from transcouplet.inference.checkpoint import run_step_callback
from transcouplet.inference.encoding import encode_prompts
from transcouplet.inference.engine import Engine, Floats
from transcouplet.inference.prompt import Prompt


class DecodingState:
    """Each row is one hypothesis, computed independently. Rows may be dropped or duplicated."""

    def __init__(self, engine: Engine, prompts: Sequence[Prompt]) -> None:
        """The prompts may differ in length only if the network is aligned."""
        self._engine = engine
        self._cache: Any = None
        groups = group_indices(len(prompt.source) for prompt in prompts)
        if len(groups) == 1:
            self._source_ids, self._memory, self._positional = encode_prompts(engine, prompts)
            return
        shape = len(prompts), max(groups), engine.metadata.network.width
        self._source_ids = np.full(shape[:2], START_ID, np.int64)  # the pointer ignores it
        self._memory, self._positional = np.empty((2, *shape), np.float32)
        for length, rows in groups.items():
            encoded = encode_prompts(engine, [prompts[row] for row in rows])
            self._source_ids[rows, :length] = encoded.source_ids
            self._memory[rows, :length] = encoded.memory
            self._positional[rows, :length] = encoded.positional

    def decode_step(
        self, prompt_indices: Ids, parents: Ids, prefix_ids: Ids, prefixes: Sequence[str]
    ) -> Floats:
        """Log-probabilities [rows, vocabulary] of the token after `prefix_ids` [rows, position].

        `parents` [rows] is each prefix's row in the previous call.
        """
        row_count, position = prefix_ids.shape
        current = slice(position, position + 1)
        is_aligned = self._engine.metadata.network.aligned
        start_ids = None if position else np.full((row_count, 1), START_ID, np.int64)
        inputs = {
            "position": np.array([position], np.int64),
            "characters": prefix_ids[:, -1:] if start_ids is None else start_ids,
            "source_ids": self._source_ids[prompt_indices],
            "target_ids": prefix_ids,
            "parents": parents,
            "memory": self._memory[prompt_indices, current if is_aligned else slice(None)],
            "positional": self._positional[prompt_indices, current],
        }
        run_step_callback()
        logprobs, self._cache = self._engine.decode_step(inputs, prefixes, self._cache)
        return logprobs


class GuidedDecodingState:
    """Decodes each row with and without its prompt's conditions, unless `guidance` is 0."""

    def __init__(self, engine: Engine, prompts: Sequence[Prompt], guidance: float) -> None:
        self._guidance = guidance
        if guidance:
            prompts = [p for prompt in prompts for p in (prompt, prompt.drop_conditions())]
        self._state = DecodingState(engine, prompts)

    def decode_step(
        self, prompt_indices: Ids, parents: Ids, prefix_ids: Ids, prefixes: Sequence[str]
    ) -> tuple[Floats, Floats | None]:
        """The guided log-probabilities and, if they were computed, the unconditioned ones."""
        if not self._guidance:
            return self._state.decode_step(prompt_indices, parents, prefix_ids, prefixes), None
        prompt_indices, parents = (
            (2 * x[:, None] + (0, 1)).ravel() for x in (prompt_indices, parents)
        )
        prefixes = [prefix for prefix in prefixes for _ in range(2)]
        both = self._state.decode_step(prompt_indices, parents, prefix_ids.repeat(2, 0), prefixes)
        conditioned, unconditioned = both[::2], both[1::2]
        guided = conditioned - unconditioned
        guided *= self._guidance
        guided += conditioned
        guided -= guided.max(1, keepdims=True)
        guided -= np.log(np.exp(guided).sum(1, keepdims=True))
        return guided, unconditioned
