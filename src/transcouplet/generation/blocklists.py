"""The bundled blocklist, extended by a request's words."""

from functools import lru_cache

from transcouplet.corpus.words import load_blocked_words
from transcouplet.form.script import simplify
from transcouplet.form.text import normalize_characters, remove_whitespace
from transcouplet.inference.blocklist import Blocklist


@lru_cache(maxsize=32)
def get_blocklist(words: tuple[str, ...] = (), bundled: bool = True) -> Blocklist:
    """`words` as typed and in simplified characters, with the bundled list if `bundled`."""
    if not words:
        return Blocklist(load_blocked_words() if bundled else ())
    normalized = (remove_whitespace(normalize_characters(word)) for word in words)
    # No answer contains an unprintable word, and a lone surrogate would crash OpenCC.
    printable = {word for word in normalized if word.isprintable()}
    simplified = simplify("\n".join(printable)).split("\n")
    return Blocklist(printable.union(simplified), base=get_blocklist((), bundled))
