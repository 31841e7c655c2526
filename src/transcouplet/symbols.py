"""The symbols that a line may hold: Han characters and punctuation."""

import re

# Stored models derive their clause positions from this set, so a change alters their outputs.
PUNCTUATION = "，、？：！；…-。"
HAN = "〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # a regex character range

_HAN_CHARACTER = re.compile(f"[{HAN}]")


def is_han_character(symbol: str) -> bool:
    return _HAN_CHARACTER.fullmatch(symbol) is not None
