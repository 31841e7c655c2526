import shutil

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

from tests import tiny
from transcouplet.errors import InputError
from transcouplet.features.vocabulary import UNKNOWN_ID
from transcouplet.model.serialization import Model
from transcouplet.training import loss
from transcouplet.training.data import Dataset
from transcouplet.training.params import ConditionProbabilities


@pytest.fixture
def model(features):
    return tiny.create_untrained_model(features, "fused")


@pytest.fixture
def pairs(features, model):
    return Dataset(features / "data/features", "train", model.metadata, torch.device("cpu"))


def collate_length(pairs, length, probabilities=None):
    [rows] = (pairs.lengths == length).nonzero()
    return pairs.collate_batch(rows, rows % 2, probabilities, np.random.default_rng(0))


def expand_logits(output):
    return (output.states @ output.embedding.T).scatter_add(
        1, output.pointer_ids, output.pointer_offsets
    )


@pytest.mark.parametrize("imitation", [0, 0.7, 1])
def test_chunked_loss_gradient_equals_cross_entropy_for_any_imitation(
    features, model, pairs, monkeypatch, imitation
):
    monkeypatch.setitem(loss._CHUNK_ROWS, "cpu", 16)
    batch, other = (
        collate_length(pairs, 5, ConditionProbabilities()),
        tiny.perturb_weights(tiny.create_untrained_model(features, "fused"), seed=1),
    )
    with torch.no_grad():
        teacher_output = loss.Objective(other.network, torch.float32).eval().compute_logits(batch)
    objective = loss.Objective(model.network, torch.float32).eval()
    weights, validated = list(objective.parameters()), objective(batch)
    imitated = cross_entropy(
        expand_logits(objective.compute_logits(batch)),
        expand_logits(teacher_output).softmax(1),
        reduction="sum",
    )
    expected = torch.autograd.grad(2 * torch.lerp(validated, imitated, imitation), weights)

    objective.training = True  # and not the network, whose dropout is random
    value = objective(batch, teacher_output if imitation else None, imitation)
    torch.testing.assert_close(value, validated)
    gradients = torch.autograd.grad(2 * value, weights)
    torch.testing.assert_close(gradients, expected, atol=2e-3, rtol=1e-4)


def test_token_dropout_masks_inputs_except_punctuation_and_targets(features, monkeypatch):
    monkeypatch.setattr(
        "transcouplet.features.vocabulary.PUNCTUATION", "春"
    )  # these pairs have no comma
    model = tiny.create_untrained_model(features, "fused")
    pairs = Dataset(features / "data/features", "train", model.metadata, torch.device("cpu"))
    original, masked = collate_length(pairs, 5), collate_length(pairs, 5)
    torch.manual_seed(0)
    pairs.apply_token_dropout(masked, 0.5)
    assert torch.equal(masked.targets, original.targets)
    for side in "source", "previous":
        before, after = (getattr(batch, side)["characters"] for batch in (original, masked))
        changed = before != after
        assert 0.3 < changed.float().mean() < 0.6
        assert set(after[changed].tolist()) == {UNKNOWN_ID}
        tokens = model.metadata.vocabulary.tokens
        assert "春" in {tokens[i] for i in before.flatten()} - {tokens[i] for i in before[changed]}


@pytest.mark.slow
def test_student_loss_follows_teacher_quality_when_imitation_is_one(features, tmp_path):
    directory = shutil.copytree(features, tmp_path / "project")
    student = tiny.BUDGET | {"teacher": "large", "imitation": 1}
    tiny.set_params(directory, variants__aligned__network__conditions=[])
    losses = {}
    for steps in 1, 20:  # after one step, the teacher has nothing to teach
        large = tiny.BUDGET | {"scale": 0.3, "steps": steps}
        tiny.set_params(
            directory, profiles__tiny__train__aligned=student, profiles__tiny__train__large=large
        )
        tiny.run_stages(directory, "plan teach@aligned train@aligned")
        teacher_output, teacher = (
            Model.load(directory / f"data/{kind}/aligned").metadata
            for kind in ("models", "teachers")
        )
        assert teacher_output.network.width < teacher.network.width
        losses[steps] = teacher_output.training["valid_loss"]
    assert losses[20] < losses[1] - 0.1

    tiny.set_params(directory, run=["aligned"])
    tiny.run_stages(directory, "predict@aligned evaluate report")
    assert "| aligned's teacher |" in (directory / "data/reports/report.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("teacher", "message"), [("nobody", "nobody is not in"), ("aligned", "cannot have a teacher")]
)
def test_inputs_stage_rejects_unknown_or_recursive_teacher(features, tmp_path, teacher, message):
    directory = shutil.copytree(features, tmp_path / "project")
    tiny.set_params(directory, profiles__tiny__train__aligned=tiny.BUDGET | {"teacher": teacher})
    with pytest.raises(InputError, match=message):
        tiny.run_stages(directory, "inputs")


def test_token_dropout_zeroes_bert_states(features):
    metadata = tiny.create_untrained_model(features, "anchi_decoder").metadata
    dataset = Dataset(features / "data/features", "train", metadata, torch.device("cpu"))
    [rows] = (dataset.lengths == 5).nonzero()
    batch = dataset.collate_batch(rows, 0 * rows)
    torch.manual_seed(0)
    dataset.apply_token_dropout(batch, 0.5)
    for inputs in batch.source, batch.previous:
        assert 0.4 < (~inputs["bert"].any(2)).float().mean() < 0.6
