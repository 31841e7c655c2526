"""A model's loss on each character of the reference lines."""

import math
from collections.abc import Container, Sequence

UNKNOWN_PENALTY = math.log(10_000)  # so that a small vocabulary has no advantage


def compute_losses(
    logprobs: Sequence[Sequence[float]], lines: Sequence[str], vocabulary: Container[str]
) -> list[list[float]]:
    """Negative log-likelihoods in nats, plus `UNKNOWN_PENALTY` outside the `vocabulary`."""
    return [
        [
            UNKNOWN_PENALTY * (character not in vocabulary) - logprob
            for character, logprob in zip(line, row, strict=True)
        ]
        for line, row in zip(lines, logprobs, strict=True)
    ]
