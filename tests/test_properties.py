"""Property-based tests. The examples are seeded in `conftest.py`."""

import math
import re
from itertools import permutations

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from tests.tiny import SAMPLE
from transcouplet import InputError, check
from transcouplet.corpus.reading import read_pairs
from transcouplet.evaluation.metrics import Scorer
from transcouplet.form import rules
from transcouplet.form.text import normalize_line
from transcouplet.symbols import PUNCTUATION, is_han_character

pytestmark = pytest.mark.slow

UPPER_CHARACTERS, LOWER_CHARACTERS = "山水花月长行", "天地草云重乐"
clauses = st.text(UPPER_CHARACTERS, min_size=2, max_size=6)
upper_lines = st.lists(clauses, min_size=1, max_size=3).map("，".join)
couplets = st.builds(
    lambda upper, order: (upper, upper.translate(str.maketrans(UPPER_CHARACTERS, "".join(order)))),
    upper_lines,
    st.permutations(LOWER_CHARACTERS),
)
# The reader infers the sides of a file from its endings.
oriented_couplets = couplets.map(lambda pair: (pair[0] + "秀", pair[1] + "清"))
# Valid input: any mixture of characters, punctuation and spaces that has one character.
fragments = st.text('山水雲長𠮷〇，；。？…-：,;\t "“\ufeff', max_size=8)
valid_texts = st.tuples(fragments, fragments).map("花".join)
unsupported_symbols = st.sampled_from("1９aＺ|[{🙂□\x00") | st.characters(categories=["Lu", "Nd"])
arbitrary_texts = st.text()
SCORER = Scorer(SAMPLE, SAMPLE)


def score_outputs(pairs, outputs):
    return SCORER.compute_metrics(pairs, outputs).values


@given(
    upper_lines,
    st.sampled_from(["", "上联：", "【下联】", "\ufeff "]),
    st.sampled_from([("", ""), ("“", "”"), ("", "。"), ("「", "」\r\n")]),
    st.sampled_from(["，", ",", ", ", " ", "\u3000"]),
)
def test_normalize_line_ignores_labels_quotes_and_spacing(line, label, delimiters, comma):
    assert (
        normalize_line(label + line.replace("，", comma).join(delimiters))
        == normalize_line(" ".join(line))
        == line
    )


@given(valid_texts)
def test_normalize_line_keeps_every_character_of_valid_text(text):
    line = normalize_line(text)
    assert [c for c in line if c not in PUNCTUATION] == list(filter(is_han_character, text))
    assert is_han_character(line[0])


@given(valid_texts, unsupported_symbols, valid_texts)
def test_normalize_line_names_unsupported_symbol(prefix, symbol, suffix):
    with pytest.raises(InputError, match=re.escape(repr(symbol))):
        normalize_line(prefix + symbol + suffix)


@given(valid_texts, valid_texts)
def test_check_returns_consistent_verdict_for_valid_texts(upper, lower):
    verdict = check(upper, lower)
    assert verdict.ok == all(finding.level != "error" for finding in verdict.findings)
    lengths = [len(line.text) for line in (verdict.upper, verdict.lower)]
    assert lengths == [len(verdict.upper.tones), len(verdict.lower.pinyin)]
    assert all(0 <= i < max(lengths) for f in verdict.findings for i in f.positions)
    assert lengths[0] == lengths[1] or not verdict.ok


@given(valid_texts, arbitrary_texts, unsupported_symbols)
def test_check_raises_input_error_for_invalid_text(valid_text, arbitrary_text, symbol):
    for couplet in permutations([valid_text, f"{arbitrary_text}山{symbol}"]):
        with pytest.raises(InputError):
            check(*couplet)


@given(
    st.lists(oriented_couplets, min_size=1, max_size=6),
    st.sampled_from([("tsv", "{}\t{}"), ("csv", '"{}","{}"'), ("jsonl", '["{}", "{}"]')]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_read_pairs_round_trips_any_layout_and_encoding(
    tmp_path_factory, pairs, layout, encoding, ending
):
    pairs = [SAMPLE[0], *pairs]
    path = tmp_path_factory.getbasetemp() / f"pairs.{layout[0]}"
    path.write_bytes(ending.join(layout[1].format(*pair) for pair in pairs).encode(encoding))
    assert [pair[1:] for pair in read_pairs(path).pairs] == pairs


@given(
    st.lists(oriented_couplets, min_size=3, max_size=6), st.text("ab1 ?%#", min_size=1), st.data()
)
def test_read_pairs_keeps_valid_rows_around_invalid_row(tmp_path_factory, pairs, invalid_row, data):
    rows = ["\t".join(pair) for pair in pairs]
    rows.insert(data.draw(st.integers(1, len(rows))), invalid_row)
    path = tmp_path_factory.getbasetemp() / "mixed.tsv"
    path.write_text("\n".join(rows), encoding="utf-8")
    assert [pair[1:] for pair in read_pairs(path).pairs] == pairs


@given(st.binary(max_size=3) | st.text(st.characters(codec="ascii")).map(str.encode), st.data())
def test_read_pairs_finds_no_pair_in_file_without_couplets(tmp_path_factory, content, data):
    suffix = data.draw(st.sampled_from(["txt", "csv", "json"]))
    path = tmp_path_factory.getbasetemp() / f"bytes.{suffix}"
    path.write_bytes(content)
    try:
        pairs = read_pairs(path).pairs
    except InputError as error:  # any other exception fails the test
        assert path.name in str(error)
    else:
        assert pairs == []


@given(couplets)
def test_obeys_structure_accepts_one_to_one_substitution(couplet):
    assert rules.obeys_structure(*couplet) and rules.obeys_structure(*reversed(couplet))
    assert check(*couplet, tones="none").findings == []


@given(couplets, st.data())
def test_check_reports_index_of_reused_character(couplet, data):
    upper, lower = couplet
    index = data.draw(st.sampled_from([i for clause in rules.split_clauses(upper) for i in clause]))
    lower = lower[:index] + upper[index] + lower[index + 1 :]
    assert not rules.obeys_structure(upper, lower)
    findings = check(upper, lower, tones="none").findings
    assert [finding.positions for finding in findings if finding.rule == "reuse"] == [[index]]


@given(couplets)
def test_check_agrees_with_metric_predicates_on_tones(couplet):
    for system in "modern", "classical":
        violated_rules = {finding.rule for finding in check(*couplet, tones=system).findings}
        assert ("ending" not in violated_rules) == rules.obeys_ending(*couplet, system)
        assert ("beats" not in violated_rules) == rules.obeys_beats(*couplet, system)
    assert check(*couplet).ok == (check(*couplet, "modern").ok or check(*couplet, "classical").ok)


@given(
    st.lists(
        st.tuples(couplets, st.text(LOWER_CHARACTERS + "，", max_size=12)), min_size=1, max_size=5
    )
)
def test_compute_metrics_matches_sacrebleu_in_any_row_order(rows):
    pairs, outputs = zip(*rows, strict=True)
    actual = score_outputs(pairs, outputs)
    assert all(math.isfinite(value) and value >= 0 for value in actual.values())
    assert score_outputs(pairs[::-1], outputs[::-1]) == pytest.approx(actual)
    expected = sacrebleu.corpus_bleu(outputs, [[lower for _, lower in pairs]], tokenize="char")
    assert actual["bleu"] == pytest.approx(expected.score)
    assert (
        actual["paper_bleu"]
        <= score_outputs(pairs, [lower for _, lower in pairs])["paper_bleu"]
        <= 1
    )
