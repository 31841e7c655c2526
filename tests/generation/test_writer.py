import math
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import tiny
from tests.imports import ROOT
from transcouplet import InputError, Writer, check
from transcouplet.corpus.words import load_blocked_words
from transcouplet.files import write_json
from transcouplet.form import rules
from transcouplet.form.script import has_simplified, is_traditional, simplify, traditionalize
from transcouplet.form.tones import TONE_SYSTEMS
from transcouplet.generation.requests import WriteRequest, estimate_cost
from transcouplet.model.bundled import BUNDLED_MODEL

LINE = "晚风吹过桥边柳"
CONDITIONED_MODEL = ROOT / "tests/model/format_2/conditioned"
clauses = st.text("山水花月长行重白竹春风秀龘\U00020000〇", min_size=1, max_size=9)
lines = st.lists(clauses, min_size=1, max_size=5).map("，".join)


@pytest.fixture(scope="module")
def writer():
    return Writer()


@pytest.fixture(scope="module")
def random_writer():
    """It has learned no rule, and has many characters whose tone depends on their context."""
    return Writer(CONDITIONED_MODEL)


def create_writer(directory, characters):
    tiny.create_aligned_model(characters).save(directory)
    return Writer(directory)


def get_texts(answers):
    return [answer.text for answer in answers]


@pytest.mark.slow
@settings(max_examples=60)
@given(lines, st.booleans(), st.sampled_from(["modern", "classical", "either"]))
def test_write_obeys_rules_for_any_line(random_writer, line, upper, tones):
    answers = random_writer.write(line, n=3, upper=upper, tones=tones)
    for answer in answers:
        couplet = (answer.text, line) if upper else (line, answer.text)
        assert rules.obeys_structure(*couplet)
        assert answer.check.ok != bool(answer.notes)
        if answer.notes:  # the source has the other line's ending, and is answered as that line
            couplet = couplet[::-1]
        assert any(rules.obeys_ending(*couplet, system) for system in TONE_SYSTEMS[tones])
    free = set(rules.get_repetition_pattern(line)) - {rules.PUNCTUATION_INDEX}
    for first, second in combinations(get_texts(answers), 2):
        assert sum(first[i] != second[i] for i in free) >= min(2, len(free))


@pytest.mark.slow
@settings(max_examples=60)
@given(lines, st.data())
def test_write_keeps_forced_characters_or_names_conflict(random_writer, line, data):
    indices = st.integers(0, len(line) - 1)
    forced = data.draw(st.dictionaries(indices, st.sampled_from("天地山靐"), max_size=3))
    pattern = "".join(forced.get(i, "_") for i in range(len(line)))
    is_valid = all(line[i] != "，" and c not in line for i, c in forced.items()) and all(
        (line[i] == line[j]) == (forced[i] == forced[j]) for i, j in combinations(forced, 2)
    )
    if not is_valid:
        with pytest.raises(InputError, match="position"):
            random_writer.write(line, pattern=pattern)
        return
    [answer] = random_writer.write(line, pattern=pattern)
    assert rules.obeys_structure(line, answer.text)
    assert all(answer.text[i] == character for i, character in forced.items())
    assert answer.check.ok or answer.notes


def test_forced_characters_override_ending_and_blocklist_with_notes(writer):
    [answer] = writer.write(LINE, pattern="性情____绿", blocklist=["性情"])
    assert answer.text[:2] + answer.text[-1] == "性情绿"
    assert [note[:13] for note in answer.notes] == ["The locked 性情", "The locked 绿 "]


@pytest.mark.parametrize(("pattern", "expected"), [("性_", "性天"), ("_情", "天情")])
def test_free_character_never_completes_blocked_word(tmp_path, pattern, expected):
    answers = create_writer(tmp_path, "性情天").write(
        "云岭", pattern=pattern, n=3, blocklist=["性情"]
    )
    assert get_texts(answers) == [expected]


@pytest.mark.parametrize("pattern", ["中国_", "中國_"])
def test_bundled_blocklist_applies_in_both_scripts(tmp_path, pattern):
    writer = create_writer(tmp_path, "猪狗豬虎")
    answers = writer.write("东洋猫", upper=True, pattern=pattern, n=4, tones="none")
    assert get_texts(answers) == [pattern[:2] + "虎"]


def test_write_returns_fewer_answers_when_fewer_exist(tmp_path):
    writer = create_writer(tmp_path, "山天花水")
    assert sorted(get_texts(writer.write("岭", n=9))) == sorted("山天花")
    with pytest.raises(InputError, match="No line obeys"):
        writer.write("岭", blocklist=["山", "天", "花"])


def test_write_returns_fifty_distinct_answers_best_first(writer):
    answers = writer.write(LINE, n=50)
    assert len(set(get_texts(answers))) == 50
    assert [a.score for a in answers] == sorted((a.score for a in answers), reverse=True)
    assert not [w for text in get_texts(answers) for w in load_blocked_words() if w in text]


@pytest.mark.parametrize("options", [{}, {"temperature": 1, "seed": 1}, {"include": ["杏"]}])
def test_first_of_five_answers_equals_single_answer(writer, options):
    sources = [upper for upper, _ in tiny.SAMPLE[::140] if "杏" not in upper]
    singles = writer.write_batch(sources, **options)
    for [single], answers in zip(singles, writer.write_batch(sources, n=5, **options), strict=True):
        assert len(answers) == 5 and answers[0] == single
        scores = [answer.score for answer in answers]
        assert "temperature" in options or scores == sorted(scores, reverse=True)


def test_answers_do_not_depend_on_batch_or_concurrent_threads(writer):
    options = [{}, {"n": 2}, {"upper": True}, {"temperature": 1, "seed": 0}]
    sources = [upper for upper, _ in tiny.SAMPLE[::40]]
    requests = [WriteRequest(line=line, **options[i % 4]) for i, line in enumerate(sources)]
    with ThreadPoolExecutor(4) as pool:
        expected = list(pool.map(lambda request: writer.answer([request])[0], requests))
    assert writer.answer(requests) == expected


@pytest.mark.parametrize("convert", [str, traditionalize])
def test_write_avoids_blocklist_words_in_either_script(writer, convert):
    [first] = writer.write(LINE)
    blocked = [first.text[:2], first.text[-1]]
    answers = writer.write(LINE, n=5, blocklist=map(convert, blocked))
    assert not [word for text in get_texts(answers) for word in blocked if word in text]


def test_write_ignores_blocklist_word_with_lone_surrogate(writer):
    assert writer.write(LINE, blocklist=["\ud800"]) == writer.write(LINE)


def test_write_obeys_rules_across_windows_of_longest_line(writer):
    line = "，".join(upper for upper, _ in tiny.SAMPLE[300:360])[:199].rstrip("，") + "秀"
    answers = writer.write(line, n=2)
    assert len(line) >= 199 and len(answers) == 2
    assert all(rules.obeys_structure(line, a.text) and a.check.ok for a in answers)
    with pytest.raises(InputError, match="limit is 200"):
        writer.write("山" * 201)


@pytest.mark.parametrize(
    "line", ["雲開遠岫千層綠", "鬱鬱蒼松迎曉日", "白髮發新願", "風聲雨聲，聲聲入夢"]
)
def test_traditional_line_gets_valid_traditional_answers(writer, line):
    answers = writer.write(line, n=10)
    assert is_traditional("".join(get_texts(answers)))
    for answer in answers:
        assert rules.obeys_structure(line, answer.text) and answer.check.ok
        assert not rules.find_reuse_violations(simplify(line), simplify(answer.text))


@pytest.mark.parametrize(
    ("line", "options", "expected"),
    [
        ("山高", {}, "天鸟"),
        ("山高", {"script": "traditional"}, "天鳥"),
        ("風高", {"script": "simplified"}, "天鸟"),
        ("山高", {"pattern": "昇_"}, "昇鸟"),
        ("風高", {"pattern": "龙_"}, "龙鳥"),
    ],
)
def test_script_follows_option_or_line_but_not_pattern(tmp_path, line, options, expected):
    [answer] = create_writer(tmp_path, "鸟").write(
        line, tones="none", **{"pattern": "天_"} | options
    )
    assert answer.text == expected


def test_simplified_line_gets_valid_answers_in_traditional_script(writer):
    answers = writer.write(LINE, n=5, script="traditional")
    assert not has_simplified("".join(get_texts(answers)))
    assert all(check(LINE, answer.text).ok for answer in answers)


@pytest.mark.parametrize(
    ("line", "options"),
    [("细雨润青塚", {"upper": True}), ("春风绿柳", {"pattern": "___髮", "tones": "modern"})],
)
def test_answer_to_mixed_script_request_passes_check_or_has_note(writer, line, options):
    [answer] = writer.write(line, **options)
    couplet = (answer.text, line) if options.get("upper") else (line, answer.text)
    assert check(*couplet, options.get("tones", "either")).ok != bool(answer.notes)


def test_stray_traditional_character_is_not_reused(tmp_path):
    answers = create_writer(tmp_path, "风山天").write("風过远岭", n=9, pattern="_高低_")
    assert sorted(get_texts(answers)) == ["天高低山", "山高低天"]


@pytest.mark.parametrize("pattern", ["風______", "云雲_____"])
def test_forced_characters_conflict_across_scripts(writer, pattern):
    with pytest.raises(InputError, match="重字"):
        writer.write(LINE, pattern=pattern)


@pytest.mark.parametrize(("known", "blocked"), [("于", "於"), ("着", "著")])
def test_blocklist_applies_to_traditional_spelling(tmp_path, known, blocked):
    writer = create_writer(tmp_path, known + "山")
    assert sorted(get_texts(writer.write("嶺", n=2, tones="none"))) == ["山", blocked]
    assert get_texts(writer.write("嶺", n=2, tones="none", blocklist=[blocked])) == ["山"]


def test_occasion_reaches_model_by_key_or_chinese_name(random_writer):
    plain, by_key, by_name = (
        random_writer.write("云开秀", n=3, occasion=name) for name in (None, "wedding", "婚礼")
    )
    assert by_key == by_name and [a.score for a in by_key] != [a.score for a in plain]


@pytest.mark.parametrize(
    ("occasions", "expected"), [(("spring_festival", "elegy"), ("金羊",)), (tiny.OCCASIONS, ())]
)
def test_festival_line_with_year_gets_keyword_if_model_has_occasion(
    tmp_path, monkeypatch, occasions, expected
):
    monkeypatch.setattr(tiny, "OCCASIONS", occasions)
    tiny.create_aligned_model("金羊天山水", tiny.CONDITIONS).save(tmp_path)
    writer = Writer(tmp_path)
    engine = writer.decoder.engine
    with patch.object(engine, "encode_source", wraps=engine.encode_source) as encode_source:
        writer.write("丁未迎春")
    keyword_ids = encode_source.call_args_list[0].args[0]["keywords"][0, 0].tolist()
    tokens = writer.metadata.vocabulary.tokens
    assert "".join(tokens[i] for i in keyword_ids if i >= 0) == "".join(expected)


def test_sampling_repeats_with_seed_and_varies_without(writer):
    def sample_text(seed):
        return writer.write(LINE, temperature=1, seed=seed)[0].text

    assert sample_text(1) == sample_text(1)
    assert len({sample_text(seed) for seed in range(6)}) > 2
    assert len({sample_text(None) for _ in range(6)}) > 2


def test_write_batch_keeps_order_and_yields_errors_for_bad_rows(writer):
    rows = ["云开岭秀", "abc", LINE, "", "山高，水远", None, "春风送暖", math.nan]
    results = list(writer.write_batch(iter(rows)))
    assert [isinstance(result, InputError) for result in results] == [False, True] * 4
    assert [result[0].check.upper.text for result in results[::2]] == rows[::2]


@pytest.mark.parametrize(
    "options",
    [{"n": 0}, {"n": 51}, {"tones": "x"}, {"beam": 3}, {"pattern": "ab"}, {"occasion": "x"}],
)
def test_write_batch_rejects_bad_option_before_iteration(writer, options):
    with pytest.raises(InputError, match=next(iter(options))):
        writer.write_batch([LINE], **options)


def test_write_batch_rejects_occasion_that_model_lacks(tmp_path):
    with pytest.raises(InputError, match="without the condition occasion"):
        create_writer(tmp_path, "山").write_batch([LINE], occasion="wedding")


def test_writer_uses_decoding_settings_of_model(tmp_path):
    directory = shutil.copytree(CONDITIONED_MODEL, tmp_path / "model")
    write_json(directory / "export/decode.json", {"rules": []})
    answers = Writer(directory).write("云云，秀", n=5)
    assert not any(answer.check.ok for answer in answers)
    assert all(answer.notes for answer in answers)


def test_paper_variant_writes_lower_lines_only(features, tmp_path):
    tiny.create_untrained_model(features, "fusion_decoder").save(tmp_path)
    writer = Writer(tmp_path)
    assert writer.write(LINE)[0].check.ok
    with pytest.raises(InputError, match="lower lines only"):
        writer.write(LINE, upper=True)


def test_estimate_cost_is_one_for_plain_line_and_grows_with_work():
    options = [{}, {"n": 5}, {"include": ["月"]}, {"n": 50}, {"n": 50, "line": "山" * 200}]
    costs = [estimate_cost(WriteRequest(**{"line": LINE} | option)) for option in options]
    assert costs[0] == 1 and costs == sorted(set(costs))


@pytest.mark.slow
def test_bundled_model_is_small_and_writes_without_heavy_packages():
    assert sum(path.stat().st_size for path in BUNDLED_MODEL.rglob("*")) <= 32e6
    program = (
        "import sys; from transcouplet import Writer; Writer().write('山高');"
        "heavy = {'torch', 'onnx', 'transformers', 'pyarrow', 'dvc', 'jieba'};"
        "sys.exit(sorted(heavy & set(sys.modules)) or 0)"
    )
    result = tiny.run_python(ROOT / "src", "-c", program)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
