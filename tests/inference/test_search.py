from itertools import product

import numpy as np
import pytest

from tests import tiny
from transcouplet.form import rules
from transcouplet.form.tones import LEVEL, OBLIQUE, TONE_SYSTEMS, get_character_tone
from transcouplet.inference.blocklist import Blocklist
from transcouplet.inference.checkpoint import step_callback
from transcouplet.inference.constraints import build_constraints
from transcouplet.inference.masks import VocabularyMasks
from transcouplet.inference.params import DecodeParams
from transcouplet.inference.prompt import Prompt, split_windows
from transcouplet.inference.reranking import rerank_hypotheses
from transcouplet.inference.search import Hypothesis, beam_search
from transcouplet.inference.selection import select_top_k
from transcouplet.model.serialization import Model

CHARACTERS = "山水花月天，"
UNWEIGHTED = {"beats": 0, "backward": 0, "stock": 0, "consensus": 0, "margin": None, "rerank": None}


@pytest.fixture(scope="module")
def decoder():
    return tiny.create_decoder(tiny.create_aligned_model(CHARACTERS))


def create_params(**values):
    return DecodeParams(**UNWEIGHTED | values)


def create_constraints(source, params, words=(), **options):
    return build_constraints(Prompt(source), params, blocklist=Blocklist(words), **options)


def create_stock_decoder(phrases):
    model = tiny.create_aligned_model(CHARACTERS)
    metadata = model.metadata.model_copy(update={"stock_phrases": phrases})
    return tiny.create_decoder(Model(metadata, model.network))


def score_exhaustively(decoder, source, is_valid):
    texts = list(filter(is_valid, map("".join, product(CHARACTERS, repeat=len(source)))))
    return dict(zip(texts, decoder.score([Prompt(source)] * len(texts), texts), strict=True))


def run_search(decoder, batch):
    results = beam_search(decoder.engine, VocabularyMasks(decoder.metadata.vocabulary), batch)
    return [{h.text: h.logprob for h in hypotheses} for hypotheses in results]


def test_beam_search_is_exhaustive_with_wide_beam_and_no_rules(decoder):
    [actual] = run_search(
        decoder, [create_constraints("山云雨", create_params(beam=216, rules=()))]
    )
    expected = score_exhaustively(decoder, "山云雨", lambda _: True)
    assert actual == pytest.approx(expected, abs=1e-4)
    assert list(actual)[:5] == sorted(expected, key=expected.get, reverse=True)[:5]


def test_beam_search_finds_exactly_the_valid_lines_in_mixed_length_batch(decoder):
    sources = ["云开岭秀", "秀", "云云岭秀", "秀云，秀", "岭秀", "山高，远", "云云秀"]
    batch = [create_constraints(s, create_params(beam=125, beats=0.5), ["花月"]) for s in sources]
    for source, actual in zip(sources, run_search(decoder, batch), strict=True):

        def is_valid(text, source=source):
            ends = any(
                rules.obeys_ending(source, text, system) for system in TONE_SYSTEMS["either"]
            )
            return rules.obeys_structure(source, text) and ends and "花月" not in text

        assert actual
        assert actual == pytest.approx(score_exhaustively(decoder, source, is_valid), abs=1e-4)


@pytest.mark.parametrize(
    ("rule", "violation"),
    [
        ("length", "花，水天"),
        ("repeats", "花花，天"),
        ("reuse", "山水，天"),
        ("ending", "花水，月"),
    ],
)
def test_beam_search_allows_violation_only_when_rule_is_disabled(decoder, rule, violation):
    all_rules = DecodeParams().rules
    for enforced in all_rules, tuple(other for other in all_rules if other != rule):
        constraints = create_constraints("山高，远", create_params(beam=500, rules=enforced))
        assert (violation in run_search(decoder, [constraints])[0]) is (rule not in enforced)


def test_beam_search_prunes_hypotheses_beyond_margin(decoder):
    full, pruned = (
        run_search(decoder, [create_constraints("云秀", params, tones="none")])[0]
        for params in (create_params(beam=20), create_params(beam=20, margin=0.5))
    )
    assert 0 < len(pruned) < len(full) and pruned.keys() < full.keys()
    assert max(pruned.values()) - min(pruned.values()) <= 0.5


def test_beam_search_masks_characters_without_required_tone(decoder):
    required = {0: OBLIQUE, 1: LEVEL}
    options = {"tones": "modern", "required_tones": required}
    [actual] = run_search(
        decoder, [create_constraints("云开秀", create_params(beam=50), **options)]
    )
    assert {tuple(get_character_tone(c, "modern") for c in text) for text in actual} == {
        (OBLIQUE, LEVEL, LEVEL)
    }


def test_beam_search_drops_stock_phrase_before_line_ends():
    def list_openings(phrases):
        constraints = create_constraints("云开秀岭", create_params(beam=2, stock=1), tones="none")
        return [text[:2] for text in run_search(create_stock_decoder(phrases), [constraints])[0]]

    best_opening = list_openings({})[0]
    assert best_opening not in list_openings({best_opening: 50})


def test_decode_opposes_beats_when_weight_is_high(decoder):
    def is_opposed(source, weight):
        [[best]] = decoder.decode([create_constraints(source, create_params(beats=weight))])
        return rules.obeys_beats(source, best.text, "modern")

    sources = ["云开岭秀", "雨过峰秀", "风清夜静", "鸟语林静", "江流海阔", "日暖沙软"]
    assert all(is_opposed(source, 50) for source in sources)
    assert not all(is_opposed(source, 0) for source in sources)


def test_decode_reranks_by_reverse_logprob(decoder):
    params = create_params(beam=100, backward=0.7)
    [[best]] = decoder.decode([create_constraints("云开秀", params, tones="none")])
    forward = score_exhaustively(decoder, "云开秀", lambda t: rules.obeys_structure("云开秀", t))
    backward = decoder.score([Prompt(text, True) for text in forward], ["云开秀"] * len(forward))
    scores = {text: forward[text] + 0.7 * b for text, b in zip(forward, backward, strict=True)}
    assert best.text == max(scores, key=scores.get)
    assert best.score == pytest.approx(scores[best.text], abs=1e-4)


def test_search_reranks_only_best_hypotheses_when_limited(decoder):
    unranked, limited = (
        decoder.search([create_constraints("云开秀", create_params(beam=20, **values))])[0]
        for values in ({}, {"backward": 1, "rerank": 3})
    )
    assert {c.text for c in limited} == {c.text for c in unranked[:3]}
    assert [c.score for c in limited] == pytest.approx([c.logprob + c.backward for c in limited])
    assert all(candidate.backward < 0 for candidate in limited)


def test_decode_subtracts_weighted_cost_of_stock_phrase():
    def compute_scores(phrases):
        constraints = create_constraints("云秀", create_params(beam=100, stock=2), n=5)
        return {c.text: c.score for c in create_stock_decoder(phrases).decode([constraints])[0]}

    plain = compute_scores({})
    best = max(plain, key=plain.get)
    assert compute_scores({best: 0.001})[best] == pytest.approx(plain[best] - 0.002)
    assert best not in compute_scores({best: 50})


def test_decode_excludes_characters_that_validator_rejects(decoder):
    params = create_params(beam=1)
    [[first]] = decoder.decode([create_constraints("云秀", params)])

    def find_violations(text):
        return [0] if text[0] == first.text[0] else []

    [[second]] = decoder.decode([create_constraints("云秀", params, validator=find_violations)])
    assert first.text[0] not in second.text


@pytest.mark.parametrize(("weight", "expected"), [(0, "山水"), (2, "花天")])
def test_rerank_prefers_agreement_when_consensus_is_set(decoder, weight, expected):
    logprobs = {"山水": -1, "花天": -1.1, "花月": -1.2}
    hypotheses = [Hypothesis(text, value, value) for text, value in logprobs.items()]
    constraints = create_constraints("云秀", create_params(consensus=weight))
    [candidates] = rerank_hypotheses(decoder.engine, [constraints], [hypotheses])
    assert next(candidates).text == expected


def test_search_sorts_candidates_by_score_with_tone_penalty(decoder):
    constraints = create_constraints("云开岭秀", create_params(beam=60, beats=0.5))
    [candidates] = decoder.search([constraints])
    penalties = [0.5 * constraints.tones.count_warnings(c.text) for c in candidates]
    scores = [candidate.score for candidate in candidates]
    assert len(set(penalties)) > 1 and scores == sorted(scores, reverse=True)
    assert scores == pytest.approx([c.logprob for c in candidates] - np.array(penalties))


def test_sampled_answer_does_not_depend_on_batch(decoder):
    def sample_last(sources, seed):
        params = create_params(beam=2)
        batch = [create_constraints(source, params, temperature=3, seed=seed) for source in sources]
        return decoder.decode(batch)[-1][0].text

    expected = [sample_last(["云云岭秀"], seed) for seed in range(8)]
    sources = ["风清夜静", "江流海阔远", "山远", "云云岭秀"]
    assert [sample_last(sources, seed) for seed in range(8)] == expected
    assert len(set(expected)) > 2


def test_sampling_frequencies_match_model_probabilities(decoder):
    params = create_params(beam=1, rules=())
    batch = [create_constraints("云", params, temperature=1, seed=seed) for seed in range(1500)]
    draws = [candidates[0].text for candidates in decoder.search(batch)]
    expected = np.exp(list(score_exhaustively(decoder, "云", lambda _: True).values()))
    actual = [draws.count(character) / len(draws) for character in CHARACTERS]
    assert actual == pytest.approx(expected / expected.sum(), abs=0.04)


def test_decode_repeats_result_for_same_constraints(decoder):
    constraints = create_constraints("云开秀", DecodeParams(), n=4)
    assert decoder.decode([constraints]) == decoder.decode([constraints]) != [[]]


def test_decode_stops_when_step_callback_raises(decoder):
    calls = []

    def cancel_third_call():
        calls.append(None)
        if len(calls) == 3:
            raise TimeoutError

    token = step_callback.set(cancel_third_call)
    with pytest.raises(TimeoutError):
        decoder.decode([create_constraints("云开岭秀", DecodeParams())])
    step_callback.reset(token)
    assert len(calls) == 3


@pytest.mark.parametrize("finite_fraction", [1, 0.003])
def test_select_top_k_matches_full_sort(finite_fraction):
    generator = np.random.default_rng(0)
    keys, offsets = (generator.normal(size=size).astype(np.float32) for size in ((8, 700), 8))
    keys[generator.random(keys.shape) > finite_fraction] = -np.inf
    spans = [slice(0, 1), slice(1, 5), slice(5, 8)]
    for rows, selected in zip(spans, select_top_k(keys, offsets, spans, 9), strict=True):
        values = np.sort((keys + offsets[:, None])[rows], axis=None)[::-1][:9]
        assert [value for *_, value in selected] == values[np.isfinite(values)].tolist()
        assert all(keys[row, token] + offsets[row] == value for row, token, value in selected)


def test_split_windows_covers_every_character_of_long_line():
    line = "，".join("山" * size for size in (7, 7, 7, 70, 4, 30, 5))
    windows = split_windows(line)
    assert max(map(len, windows)) <= 32
    covered = [i for window in windows for i in window]
    assert covered == sorted(set(covered))
    assert {line[i] for i in set(range(len(line))) - set(covered)} == {"，"}
