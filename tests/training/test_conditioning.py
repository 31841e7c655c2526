import shutil

import numpy as np
import pytest
import torch

from tests import tiny
from transcouplet.features.vocabulary import UNKNOWN_ID
from transcouplet.files import read_json
from transcouplet.model.config import ABSENT_ID
from transcouplet.model.serialization import Model, build_network
from transcouplet.training.conditioning import get_task_probabilities
from transcouplet.training.data import Dataset
from transcouplet.training.initialization import initialize_model
from transcouplet.training.params import ConditionProbabilities

pytestmark = pytest.mark.slow

CONDITIONS = ["forced", "keywords", "occasion", "hidden_source"]
PAIRS = [("爆竹声声，辞旧岁", "梅花朵朵，贺新春"), ("云开千岭，秀色浓", "雨过一江，碧波平")] * 200


@pytest.fixture(scope="module")
def project(tmp_path_factory, bert_directory):
    directory = tiny.write_project(tmp_path_factory.mktemp("conditions"), bert_directory)
    (directory / "data/corpus").mkdir()
    for split, pairs in ("train", PAIRS), ("valid", PAIRS[:10]):
        rows = "".join(f"{upper}\t{lower}\n" for upper, lower in pairs)
        (directory / f"data/corpus/{split}.tsv").write_text(rows, encoding="utf-8")
    tiny.set_params(directory, run=["fused"], variants__fused__network__conditions=CONDITIONS)
    tiny.run_stages(directory, "inputs ids glyphs bert bert_table plan")
    return directory


@pytest.fixture(scope="module")
def model(project):
    model = tiny.create_untrained_model(project, "fused")
    model.network.eval()
    return model


@pytest.fixture(scope="module")
def collate(project, model):
    dataset = Dataset(project / "data/features", "train", model.metadata, torch.device("cpu"))
    rows = np.arange(len(PAIRS))

    def collate_all_rows(probabilities):
        return dataset.collate_batch(rows, 0 * rows, probabilities, np.random.default_rng(0))

    return collate_all_rows


@torch.no_grad()
def compute_states(network, batch):
    return network(batch.source, batch.previous, batch.is_reversed)


def decode_keywords(model, keyword_ids):
    tokens = model.metadata.vocabulary.tokens
    words = ("".join(tokens[i] for i in ids if i != ABSENT_ID) for ids in keyword_ids.flatten(0, 1))
    return set(filter(None, words))


def test_plain_task_equals_network_without_conditions(model, collate):
    config = model.metadata.network.model_copy(update={"conditions": ()})
    unconditioned = build_network(model.metadata.model_copy(update={"network": config})).eval()
    keys = unconditioned.load_state_dict(model.network.state_dict(), strict=False)
    assert not keys.missing_keys and len(keys.unexpected_keys) == 3
    expected = compute_states(unconditioned, collate(None))
    assert collate(None).source.keys() == {"characters", "pinyin", "pos"}
    assert torch.equal(compute_states(model.network, collate(None)), expected)

    never = ConditionProbabilities(hidden_source=0, forced=(0, 0), keywords=(0, 0), occasion=(0, 0))
    assert torch.equal(compute_states(model.network, collate(never)), expected)


@pytest.mark.parametrize("task", CONDITIONS)
def test_each_condition_changes_states_of_labelled_row(model, collate, task):
    plain, conditioned = (
        compute_states(model.network, collate(probabilities))[0]
        for probabilities in (None, get_task_probabilities(task))
    )
    assert not torch.allclose(plain, conditioned, atol=1e-2)


def test_forced_ids_equal_targets_and_exclude_punctuation(collate):
    batch = collate(get_task_probabilities("forced"))
    is_forced = batch.source["forced"] != ABSENT_ID
    assert torch.equal(batch.source["forced"][is_forced], batch.targets[is_forced])
    assert is_forced.any(0).tolist() == [True] * 4 + [False] + [True] * 3


def test_keywords_come_from_source_only_when_it_is_hidden(model, collate):
    always = get_task_probabilities("keywords")
    visible, hidden = (
        decode_keywords(model, collate(probabilities).source["keywords"][::2])
        for probabilities in (always, always.model_copy(update={"hidden_source": 1}))
    )
    assert {"梅花", "新春", "春"} <= visible and "朵贺" not in visible
    assert all(word in PAIRS[0][1] and "，" not in word for word in visible)
    assert {"爆竹", "梅花"} <= hidden


def test_occasion_is_absent_for_unlabelled_pair(model, collate):
    occasions = collate(get_task_probabilities("occasion")).source["occasion"]
    assert occasions[:2].tolist() == [model.metadata.occasions.index("spring_festival"), ABSENT_ID]


def test_hidden_source_keeps_no_feature_except_of_punctuation(collate):
    plain, hidden = collate(None), collate(get_task_probabilities("hidden_source"))
    for kind in "characters", "pinyin", "pos":
        expected = torch.full_like(plain.source[kind], UNKNOWN_ID)
        expected[:, 4] = plain.source[kind][:, 4]
        assert torch.equal(hidden.source[kind], expected)


def test_hidden_source_is_revealed_only_opposite_forced_characters(collate):
    source = collate(ConditionProbabilities(hidden_source=1, forced=(1, 1))).source
    is_revealed, is_forced = source["characters"] != UNKNOWN_ID, source["forced"] != ABSENT_ID
    is_revealed[:, 4] = False
    assert not (is_revealed & ~is_forced).any()
    assert 0.35 < is_revealed.sum() / is_forced.sum() < 0.65


def test_oversampling_repeats_only_labelled_pairs(project, model):
    dataset = Dataset(project / "data/features", "train", model.metadata, torch.device("cpu"))
    dataset.oversample_occasions(3)
    rows = np.concatenate(list(dataset.iterate_epoch(64, "pairs", np.random.default_rng(0))))
    assert np.bincount(rows).tolist() == [3, 1] * 200


def test_finetuning_keeps_conditions_and_validates_each_task(project, model, tmp_path):
    directory = shutil.copytree(project, tmp_path / "project")
    model.save(tmp_path / "pretrained")
    tiny.set_params(directory, run=["finetuned"], init_from=str(tmp_path / "pretrained"))
    tiny.run_stages(directory, "inputs plan train@finetuned")

    finetuned = Model.load(directory / "data/models/finetuned")
    assert finetuned.metadata.network == model.metadata.network
    assert finetuned.metadata.occasions == model.metadata.occasions
    before, after = (m.network.conditions.forced.weight for m in (model, finetuned))
    assert 0.5 < torch.cosine_similarity(before.flatten(), after.flatten(), 0) < 0.9999
    first, *_, last = read_json(directory / "data/reports/curves/finetuned.json")
    assert first["step"] == 0
    assert all(last[f"valid_loss_{task}"] < first[f"valid_loss_{task}"] for task in CONDITIONS)


def test_conditioned_run_starts_from_unconditioned_pretraining(project, tmp_path):
    directory = shutil.copytree(project, tmp_path / "project")
    tiny.set_params(
        directory,
        profiles__tiny__train__first=tiny.BUDGET,
        profiles__tiny__train__aligned__pretraining="first",
    )
    tiny.run_stages(directory, "plan teach@fused")
    pretrained = Model.load(directory / "data/teachers/fused")
    assert pretrained.metadata.network.conditions == ()

    plan = tiny.read_plan(directory, "fused")
    initial = initialize_model(plan, directory / "data/features", directory / "data/teachers/fused")
    assert len(initial.metadata.occasions) == 8
    weights = initial.network.state_dict()
    assert all(torch.equal(weights[name], w) for name, w in pretrained.network.state_dict().items())
    tiny.run_stages(directory, "train@fused")
    loss = Model.load(directory / "data/models/fused").metadata.training["valid_loss"]
    assert loss < pretrained.metadata.training["valid_loss"]

    continued = Model.load(directory / "data/models/fused").network.state_dict()
    tiny.set_params(directory, profiles__tiny__train__aligned__interpolation=0.25)
    tiny.run_stages(directory, "plan train@fused")
    interpolated = Model.load(directory / "data/models/fused")
    shared = pretrained.network.state_dict()
    expected = {name: w.lerp(shared.get(name, w), 0.25) for name, w in continued.items()}
    torch.testing.assert_close(interpolated.network.state_dict(), expected)
    assert interpolated.metadata.training["valid_loss"] > loss
