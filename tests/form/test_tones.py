import pytest

from transcouplet.form.pinyin import get_syllables
from transcouplet.form.tones import (
    EITHER,
    LEVEL,
    OBLIQUE,
    TONE_NAMES,
    get_character_tone,
    get_ending_tone,
    get_line_syllables,
    get_line_tones,
)


@pytest.mark.parametrize(
    ("characters", "system", "is_final", "expected"),
    [
        ("先抒槎", "classical", False, LEVEL),  # oblique in the rhyme table
        ("先龙缘龍緣中", "classical", True, LEVEL),
        ("汉母梦漢夢", "classical", True, OBLIQUE),
        ("桌侄碟擦搁挖擱", "classical", False, OBLIQUE),  # entering tones that the table lacks
        ("桌侄碟擦搁挖", "modern", True, LEVEL),
        ("竹白国一不福石", "classical", True, OBLIQUE),
        ("竹白国福石别说", "modern", True, LEVEL),  # although they mostly end upper lines
        ("为相更中", "classical", False, EITHER),
        ("看听望过思醒忘", "classical", False, EITHER),
        ("看听望过思醒忘", "classical", True, EITHER),
        ("长長重曲发", "modern", True, EITHER),
        ("为更為發春", "modern", True, LEVEL),
        ("去望髮", "modern", True, OBLIQUE),
    ],
)
def test_get_character_tone_applies_corrections(characters, system, is_final, expected):
    actual = {
        character: get_character_tone(character, system, is_final) for character in characters
    }
    assert actual == dict.fromkeys(characters, expected)


@pytest.mark.parametrize("system", ["modern", "classical"])
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("壶中日月长", LEVEL),
        ("壺中日月長？", LEVEL),
        ("百年师长", OBLIQUE),
        ("云山千万重", LEVEL),
        ("千金情义重", OBLIQUE),
        ("长", EITHER),
    ],
)
def test_get_ending_tone_reads_polyphone_in_context(line, system, expected):
    assert get_ending_tone(line, system) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("一雁不渡", "yí yàn bú dù"),
        ("一鸥不眠", "yì ōu bù mián"),
        ("一马不一", "yì mǎ bù yī"),
        ("第一雁", "dì yī yàn"),
        ("一九", "yī jiǔ"),
        ("归一，雁不", "guī yī  yàn bù"),
        ("一心一意", "yì xīn yí yì"),
    ],
)
def test_get_line_syllables_applies_sandhi_inside_and_outside_phrases(line, expected):
    assert " ".join(get_line_syllables(line, LEVEL)) == expected


def test_get_line_tones_applies_sandhi_under_modern_only():
    modern, classical = (get_line_tones("一雁不渡", system) for system in ("modern", "classical"))
    assert "".join(map(TONE_NAMES.get, modern)) == "平仄平仄"
    assert "".join(map(TONE_NAMES.get, classical)) == "仄仄仄仄"


def test_get_line_syllables_selects_ambiguous_ending_by_side():
    assert get_line_syllables("长街鹅长", LEVEL) == ["cháng", "jiē", "é", "cháng"]
    assert get_line_syllables("长街鹅长", OBLIQUE) == ["cháng", "jiē", "é", "zhǎng"]


def test_get_syllables_is_uncorrected_for_stored_models():
    assert get_syllables("日月长，一雁") == ("rì", "yuè", "zhǎng", "，", "yī", "yàn")
