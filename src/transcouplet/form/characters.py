"""Normalization of the code points that text copied from a PDF or a chat contains."""

import re
import unicodedata

from transcouplet.form.script import is_traditional

# Unicode's default-ignorable code points (soft hyphens, direction marks, joiners, fillers, tags and
# variation selectors), with the ideographic variation indicator and the annotation anchors.
_IGNORABLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u303e\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U000e0000-\U000e0fff]"
)
# Radicals, Kanbun marks, circled ideographs, and vertical and small forms of punctuation.
_COMPATIBILITY_FORM = re.compile(
    "[\u2e80-\u2fdf\u3038-\u303a\u3192-\u319f\u3280-\u32b0\ufe10-\ufe19\ufe30-\ufe44\ufe50-\ufe58]"
)
# Where NFKC gives no ideograph (the CJK Radicals Supplement), or gives a rare or ASCII form.
_REPLACEMENTS = dict(
    zip(
        "⺁⺇⺊⺎⺐⺒⺛⺜⺝⺞⺠⺧⺩⺬⺮⺯⺶⺽⻁⻃⻄⻅⻆⻇⻉⻊⻋⻑⻓⻔⻗⻘⻙⻚⻛⻜⻝⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⾭︙︰︐︓︔︕︖﹐﹔﹕﹖﹗",
        "厂几卜兀尢巳旡日月歺民牛王示竹糸羊臼虎西西见角角贝足车長长门雨青韦页风飞食首马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀青……，：；！？，；：？！",
        strict=True,
    )
)
_DOOR_RADICAL = "\u2f3e"  # fonts of both scripts use it, for 户 and for 戶


def normalize_characters(text: str) -> str:
    """Delete invisible code points, and replace radicals and compatibility forms. Never raises."""
    text = unicodedata.normalize("NFC", _IGNORABLE.sub("", text))
    normalized = _COMPATIBILITY_FORM.sub(_replace_compatibility_form, text)
    if _DOOR_RADICAL in text and not is_traditional(normalized.replace("戶", "")):
        return _COMPATIBILITY_FORM.sub(
            _replace_compatibility_form, text.replace(_DOOR_RADICAL, "户")
        )
    return normalized


def _replace_compatibility_form(match: re.Match[str]) -> str:
    return _REPLACEMENTS.get(match[0]) or unicodedata.normalize("NFKC", match[0])
