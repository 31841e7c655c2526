"""Words that a target may not contain."""

from collections import defaultdict
from collections.abc import Iterable


class Blocklist:
    """Indexed by last character, since the search queries it after each character. Immutable."""

    def __init__(self, words: Iterable[str] = (), base: "Blocklist | None" = None) -> None:
        added = defaultdict(list)
        for word in filter(None, words):
            added[word[-1]].append(word)
        self.by_last_character: dict[str, tuple[str, ...]] = (
            dict(base.by_last_character) if base else {}
        )
        for character, endings in added.items():
            self.by_last_character[character] = *self.by_last_character.get(character, ()), *endings
        # The one-character words, which the search masks in the vocabulary.
        self.characters: frozenset[str] = frozenset(
            character for character, endings in added.items() if character in endings
        ) | (base.characters if base else frozenset())

    def find_suffixes(self, text: str) -> list[str]:
        """The words with which `text` ends."""
        return [word for word in self.by_last_character.get(text[-1], ()) if text.endswith(word)]

    def find_spans(self, text: str) -> list[range]:
        """Every occurrence of a word."""
        ends = range(1, len(text) + 1)
        return [range(end - len(w), end) for end in ends for w in self.find_suffixes(text[:end])]
