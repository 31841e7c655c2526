import shutil

import numpy as np
import pytest
import torch

from tests import tiny
from transcouplet.features.parquet import read_vectors, read_vocabulary
from transcouplet.features.vocabulary import SPECIAL_TOKENS
from transcouplet.model import layers
from transcouplet.training.initialization import initialize_model
from transcouplet.training.trainer import Trainer

CPU = torch.device("cpu")


def create_primed_trainer(directory, variant, primed):
    plan = tiny.read_plan(directory, variant)
    plan = plan.model_copy(update={"recipe": plan.recipe.model_copy(update={"primed": primed})})
    features = directory / "data/features"
    return Trainer(initialize_model(plan, features, None), plan, features, CPU)


@pytest.mark.parametrize("variant", tiny.PAPER_VARIANTS)
def test_cross_attention_is_diagonal_when_primed(features, variant, monkeypatch):
    def measure_diagonal_fraction(primed):
        trainer, scores = create_primed_trainer(features, variant, primed), []
        monkeypatch.setattr(
            layers,
            "compute_attention",
            lambda q, k, *a: scores.append(q @ k.mT) or attend(q, k, *a),
        )
        rows = np.flatnonzero(trainer.train_set.lengths == 7)
        batch = trainer.train_set.collate_batch(rows, np.zeros_like(rows))
        trainer.network.eval()(batch.source, batch.previous, batch.is_reversed)
        return (scores[-1].argmax(3) == torch.arange(7)).float().mean()

    attend = layers.compute_attention
    assert measure_diagonal_fraction(False) < 0.4 < 0.7 < measure_diagonal_fraction(True)


def test_output_layer_encodes_bert_embedding_and_frequencies_when_primed(features):
    network = create_primed_trainer(features, "fusion_decoder", primed=True).network
    table, norm = network.output_embedding.detach(), network.decoder_norm
    counts = torch.tensor(read_vocabulary(features / "data/features/vocabulary.parquet")[1])
    vectors = torch.tensor(read_vectors(features / "data/features/bert_table.parquet", "vector"))
    kept = slice(
        len(SPECIAL_TOKENS), len(table)
    )  # the stored vocabulary has the most_frequent first

    torch.testing.assert_close(
        (table[kept] @ norm.bias).softmax(0), counts[kept] / counts[kept].sum()
    )
    assert torch.cosine_similarity(table[kept, 1], vectors[kept, 1].float(), 0) > 0.8


def test_priming_changes_no_weight_of_aligned_network(features):
    weights = (
        create_primed_trainer(features, "fused", primed).network.state_dict()
        for primed in (False, True)
    )
    torch.testing.assert_close(*weights, atol=0, rtol=0)


@pytest.mark.slow
def test_plan_depends_on_bert_table_only_when_primed(features, tmp_path):
    directory = shutil.copytree(features, tmp_path / "project")
    for primed in False, True:
        tiny.set_params(directory, run=["anchi_decoder"], recipes__tiny__primed=primed)
        tiny.run_stages(directory, "inputs bert_table plan train@anchi_decoder")
        assert ("bert_table.parquet" in tiny.read_plan(directory, "anchi_decoder").hashes) == primed
