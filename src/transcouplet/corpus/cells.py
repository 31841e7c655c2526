"""Measure, classify and clean the text of one row or cell."""

import re
from collections import Counter
from collections.abc import Iterable

from transcouplet.symbols import HAN

SAMPLE_SIZE = 1000
_END_SAMPLE_SIZE = 100

_HAN_CHARACTER = re.compile(f"[{HAN}]")
_NON_WORD = re.compile(r"[^\w□]")
_ROW_NUMBER = re.compile(
    r"^\s*(?:[(（\[【]?\d+[.．、)）\]】:：;；,，\s]|第\w{1,4}副[:：.、\s]|[①-⒛•●·*]|-\s"
    r"|[(（][一二三四五六七八九十]{1,3}[)）]|[一二三四五六七八九十]{1,3}[、.．](?=[^、]{3}))"
    r"[.．、)）:：\s]*"
)
_LABEL_NAME = r"[上下] ?[联聯句]|[出对對]句|[横橫][批额額披]"
# 上联：, 【上联】 or 上：, or 上联 before whitespace or a CSV comma. The last group is the name.
LABEL = re.compile(
    rf"[【\[（(]({_LABEL_NAME})[】\]）)]\s*[:：]?|[【\[（(]?({_LABEL_NAME})\s*\d*\s*[:：]"
    rf"|(?<![{HAN}])(?:([上下横橫])[:：]|((?!. ){_LABEL_NAME})[\s,]+(?=\S))"
)
_TRAILING_ANNOTATION = re.compile(
    r"(?<=\S)\s*(?:[【\[（(]?[横橫][批额額披][】\]）)]?\s*[:：].*|[（(][^（()）]*[)）]\s*)$"
)
_HEADING = re.compile(
    r"^\s*(?:#|//|——|第\w{1,4}[章节節部卷辑輯组組]|[^\W上下]{1,4}[:：]"
    r"|[《【(（\[][^》】)）\]]*[》】)）\]]\s*$)"
    r"|[对對春楹婚寿壽挽輓名字言][联聯]|(?:[联聯篇类類集选選:：]|大全)\s*$"
)
_TOKENIZED = re.compile(r"\s*\S(?:\s+\S(?!\S)){2,}\s*")
_CLAUSE_BREAK = re.compile(r"([\s,，;；.。、!！?？:：/／—~～-]+)")


def has_chinese(text: str) -> bool:
    return _HAN_CHARACTER.search(text) is not None


def count_characters(text: str) -> int:
    """The length of `text` without labels and punctuation, or 0 if it has no Chinese."""
    if not has_chinese(text):
        return 0
    return len(text) if text.isalpha() else len(_NON_WORD.sub("", LABEL.sub("", text)))


def get_label_kind(label: re.Match[str]) -> str:
    """Classify a match of `LABEL` as "upper", "lower" or "scroll"."""
    initial = label[label.lastindex or 0][0]
    return "upper" if initial in "上出" else "scroll" if initial in "横橫" else "lower"


def strip_row_number(text: str) -> str:
    """Remove a leading number or bullet, such as 1. or (2) or ③."""
    return _ROW_NUMBER.sub("", text)


def strip_label(text: str) -> str:
    text = text.lstrip()
    return text[label.end() :] if (label := LABEL.match(text)) else text


def strip_annotations(text: str) -> str:
    """Remove the row number, and a trailing 横批 or parenthesized note such as （佚名）."""
    text = strip_row_number(text)
    return text if is_scroll(text) else _TRAILING_ANNOTATION.sub("", text)


def is_scroll(text: str) -> bool:
    label = LABEL.match(text.lstrip())
    return label is not None and get_label_kind(label) == "scroll"


def is_heading(text: str) -> bool:
    """Whether `text`, if it has no partner, is a title or a comment rather than a line."""
    return not has_chinese(text) or _HEADING.search(strip_label(text)) is not None


def detokenize(text: str) -> str:
    """Remove the space after each character of a tokenized row. Wider gaps remain."""
    return re.sub(r"(?<! ) (?! )", "", text) if _TOKENIZED.fullmatch(text) else text


def split_at_middle(text: str) -> tuple[str, str] | None:
    """Split at the middle clause break, if the clauses on both sides match in length."""
    parts = _CLAUSE_BREAK.split(text)  # clauses at even indices, breaks at odd ones
    clauses = [(i, count_characters(parts[i])) for i in range(0, len(parts), 2) if parts[i]]
    lengths, middle = [length for _, length in clauses], len(clauses) // 2
    if not any(lengths) or lengths[:middle] != lengths[middle:]:
        return None
    index = clauses[middle][0]
    return "".join(parts[:index]).rstrip("/／—~～- "), "".join(parts[index:])


def sample_evenly[T](items: list[T]) -> list[T]:
    """About `SAMPLE_SIZE` items. The stride is odd, so that alternate rows are both sampled."""
    return items[:: len(items) // SAMPLE_SIZE | 1]


def sample_ends(rows: list[str]) -> list[tuple[int, str]]:
    """The first and last non-empty rows, with their numbers.

    Where all lines have one length, only a file's two ends show which side comes first.
    """
    head_indices = range(min(_END_SAMPLE_SIZE, len(rows)))
    tail_indices = range(max(_END_SAMPLE_SIZE, len(rows) - _END_SAMPLE_SIZE), len(rows))
    return [(i + 1, rows[i]) for i in (*head_indices, *tail_indices) if rows[i].strip()]


def is_majority(votes: Iterable[object]) -> bool:
    counts = Counter(map(bool, votes))
    return counts[True] > counts[False]
