import pytest

from transcouplet.corpus.words import (
    ADDED_WORDS,
    ALLOWED_WORDS,
    BUNDLED_WORDS,
    load_blocked_words,
    read_blocklist,
    read_words,
)
from transcouplet.errors import InputError
from transcouplet.form.script import simplify


def find_blocked_words(text):
    return [word for word in load_blocked_words() if word in text]


@pytest.mark.parametrize(
    "text", ["性情", "花蕊", "渡口", "四川", "水浒", "洱海", "中国", "万里鹏程", "独立寒秋"]
)
def test_blocked_words_do_not_match_harmless_text(text):
    assert find_blocked_words(text) == []


@pytest.mark.parametrize(
    "text", ["中国狗", "中國狗", "犹太猪", "支那", "你老母", "妈妈的", "香港独立", "台湾独立"]
)
def test_blocked_words_match_offensive_or_sensitive_text(text):
    assert find_blocked_words(text)


def test_blocked_words_contain_simplified_spelling_of_every_entry():
    words = load_blocked_words()
    by_phrase = set(simplify("\n".join(words)).split())
    characters = "".join(set("".join(words)))
    table = str.maketrans(characters, simplify("\n".join(characters)).replace("\n", ""))
    by_character = {word.translate(table) for word in words}
    assert (by_phrase | by_character) - words == set()


def test_allowed_words_are_listed_entries_that_no_blocked_word_matches():
    allowed, listed = set(read_words(ALLOWED_WORDS)), set(read_words(BUNDLED_WORDS))
    assert allowed < listed
    assert listed.isdisjoint(read_words(ADDED_WORDS))
    assert find_blocked_words(simplify("\n".join(allowed))) == []


@pytest.mark.parametrize(
    "text",
    [
        "新月\n晚钟\n江南\n",
        "新月，晚钟、江南。",
        "新月 晚钟\u3000江南",
        "word,count\n新月,12\n晚钟,7\n江南,3\n",
        "新月\t12\tn\n晚钟\t7\tn\n江南\t3\tns\n",
        "# 不要的词\n1. 新月\n2. 晚钟 # 太常见\n3. 江南\n",
        '["新月", "晚钟", "江南"]',
        "新\u2f49|晚\u200b钟|江南",
    ],
)
def test_read_blocklist_is_independent_of_separators(tmp_path, text):
    (tmp_path / "words.txt").write_text(text, "utf-8")
    assert set(read_blocklist(tmp_path / "words.txt")) == {"新月", "晚钟", "江南"}


@pytest.mark.parametrize("read", [read_words, read_blocklist])
def test_word_readers_reject_list_without_chinese(tmp_path, read):
    (tmp_path / "words.txt").write_bytes("一片".encode("gbk"))  # valid UTF-8 too
    with pytest.raises(InputError, match="no Chinese word"):
        read(tmp_path / "words.txt")
