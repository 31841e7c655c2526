"""The baseline: each character maps to the one most frequently aligned with it in training."""

from collections import Counter
from collections.abc import Sequence

from transcouplet.pairs import Couplet


def predict_most_frequent_partners(train: Sequence[Couplet], uppers: Sequence[str]) -> list[str]:
    """A character that is absent from `train` maps to itself."""
    upper_text, lower_text = ("".join(side) for side in zip(*train, strict=True))
    partners: dict[str, str] = {}
    for (upper, lower), _ in Counter(zip(upper_text, lower_text, strict=True)).most_common():
        partners.setdefault(upper, lower)
    return ["".join(partners.get(character, character) for character in line) for line in uppers]
