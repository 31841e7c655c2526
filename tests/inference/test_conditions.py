import shutil

import numpy as np
import pytest
import torch

from tests import tiny
from transcouplet.errors import InputError
from transcouplet.form import rules
from transcouplet.inference.constraints import build_constraints
from transcouplet.inference.params import DecodeParams
from transcouplet.inference.prompt import Prompt
from transcouplet.model.config import ABSENT_ID
from transcouplet.pairs import load_pairs
from transcouplet.training.conditioning import get_task_probabilities
from transcouplet.training.data import Dataset

CHARACTERS = "山水花月天地江河云开秀，"


@pytest.fixture(scope="module")
def decoder():
    return tiny.create_decoder(tiny.create_aligned_model(CHARACTERS, tiny.CONDITIONS))


@pytest.fixture(scope="module")
def project(features, tmp_path_factory):
    directory = shutil.copytree(features, tmp_path_factory.mktemp("conditions") / "project")
    tiny.set_params(directory, variants__fused__network__conditions=list(tiny.CONDITIONS))
    tiny.run_stages(directory, "plan")
    return directory


def convert_to_prompt(inputs, source, metadata):
    """The request that a training row stands for."""

    def join_tokens(ids, absent=""):
        return "".join(absent if i == ABSENT_ID else metadata.vocabulary.tokens[i] for i in ids)

    row = {name: tensor[0].tolist() for name, tensor in inputs.items()}
    pairs = zip(source, row["characters"], row["pos"], strict=True)
    return Prompt(
        "".join(symbol if token or tag else "_" for symbol, token, tag in pairs),
        forced=join_tokens(row["forced"], "_"),
        keywords=tuple(filter(None, map(join_tokens, row["keywords"]))),
        occasion=None if row["occasion"] == ABSENT_ID else metadata.occasions[row["occasion"]],
    )


@pytest.mark.parametrize("condition", tiny.CONDITIONS)
def test_incremental_decoding_matches_training_logits_under_condition(project, condition):
    model = tiny.create_untrained_model(project, "fused")
    network, engine = model.network.eval(), tiny.create_decoder(model).engine
    data = Dataset(project / "data/features", "train", model.metadata, torch.device("cpu"))
    generator, probabilities = np.random.default_rng(0), get_task_probabilities(condition)
    for row, pair in enumerate(load_pairs(project / "data/corpus/train.tsv")):
        source, target = pair
        batch = data.collate_batch(np.array([row]), np.array([0]), probabilities, generator)
        prompt = convert_to_prompt(batch.source, source, model.metadata)
        if prompt != Prompt(source, forced="_" * len(source)):
            break
    with torch.no_grad():
        states = network(batch.source, batch.previous, batch.is_reversed)
        offsets = network.compute_pointer_offsets(states, batch.source["characters"], batch.targets)
        expected = (states @ network.output_embedding.T).scatter_add(2, *offsets).log_softmax(2)[0]
    np.testing.assert_allclose(
        tiny.decode_incrementally(engine, prompt, target), expected, atol=1e-3
    )
    unconditioned = tiny.decode_incrementally(engine, Prompt(source), target)
    assert not np.allclose(unconditioned, expected, atol=1e-2)


def test_search_scores_forced_character_by_unconditioned_model_when_guided(decoder):
    params = DecodeParams(beam=5, guidance=0.5, backward=0, beats=0, margin=None)
    prompt = Prompt("云秀", forced="_山")
    [candidates] = decoder.search([build_constraints(prompt, params)])
    assert len(candidates) == 5
    for candidate in candidates:
        conditioned, plain = (
            tiny.decode_incrementally(decoder.engine, p, candidate.text)
            for p in (prompt, Prompt("云秀"))
        )
        free_id, forced_id = decoder.metadata.vocabulary.get_ids(candidate.text)
        guided = torch.tensor(1.5 * conditioned[0] - 0.5 * plain[0]).log_softmax(0)
        expected = guided[free_id].item() + 1.5 * plain[1, forced_id]
        assert candidate.score == pytest.approx(expected, abs=1e-4)


def test_search_applies_classifier_free_guidance(decoder):
    prompt = Prompt("云秀", keywords=("山水",), occasion="elegy")
    params = DecodeParams(beam=5, guidance=0.7, backward=0, beats=0, margin=None)
    [candidates] = decoder.search([build_constraints(prompt, params)])
    assert len(candidates) == 5
    for candidate in candidates:
        conditioned, plain = (
            tiny.decode_incrementally(decoder.engine, p, candidate.text)
            for p in (prompt, Prompt("云秀"))
        )
        guided = torch.tensor(conditioned + 0.7 * (conditioned - plain)).log_softmax(1).numpy()
        indices = [0, 1], decoder.metadata.vocabulary.get_ids(candidate.text)
        assert candidate.score == pytest.approx(guided[indices].sum(), abs=1e-4)
        assert candidate.logprob == pytest.approx(plain[indices].sum(), abs=1e-4)


@pytest.mark.parametrize(
    ("forced", "guidance", "expected_rows"),
    [("", 1, 1), ("__", 1, 1), ("山_", 0, 1), ("山_", 1, 2)],
)
def test_search_runs_second_pass_only_when_guided(
    decoder, monkeypatch, forced, guidance, expected_rows
):
    row_counts, decode_step = set(), decoder.engine.decode_step

    def record_step(inputs, prefixes, cache):
        row_counts.add(len(prefixes))
        return decode_step(inputs, prefixes, cache)

    monkeypatch.setattr(decoder.engine, "decode_step", record_step)
    params = DecodeParams(beam=1, guidance=guidance)
    decoder.search([build_constraints(Prompt("云秀", forced=forced), params)])
    assert row_counts == {expected_rows}


def test_sample_follows_shape_of_hidden_source(decoder):
    prompt = Prompt("江_，___", upper=True, forced="靐靐，___", occasion="wedding")
    constraints = build_constraints(prompt, DecodeParams(), temperature=1, seed=3)
    [candidates] = decoder.sample([constraints], 20)
    assert len({candidate.text for candidate in candidates}) == len(candidates) > 5
    assert decoder.sample([constraints], 20) == [candidates]
    for candidate in candidates:
        assert candidate.text[:3] == "靐靐，" and len(set(candidate.text[3:]) - {"江", "，"}) == 3
        assert candidate.text[-1] in "水月地秀"
        assert rules.obeys_structure(candidate.text, "甲甲，乙丙丁")


@pytest.mark.parametrize(
    ("prompt", "condition"),
    [
        (Prompt("云秀", keywords=("山",)), "keywords"),
        (Prompt("云秀", occasion="elegy"), "occasion"),
        (Prompt("__"), "hidden_source"),
    ],
)
def test_decoder_rejects_condition_that_model_lacks(prompt, condition):
    decoder = tiny.create_decoder(tiny.create_aligned_model(CHARACTERS))
    with pytest.raises(InputError, match=f"without the condition {condition}"):
        decoder.decode([build_constraints(prompt, DecodeParams())])
    with pytest.raises(InputError, match=f"without the condition {condition}"):
        decoder.score([prompt], ["山天"])


@pytest.mark.parametrize(
    ("prompt", "message"),
    [
        (Prompt("云秀", occasion="birthday"), "birthday; it has wedding, elegy"),
        (Prompt("云秀", keywords=("山水花",)), "at most 3 keywords of up to 2"),
    ],
)
def test_decoder_rejects_invalid_condition_value(decoder, prompt, message):
    with pytest.raises(InputError, match=message):
        decoder.score([prompt], ["山天"])
