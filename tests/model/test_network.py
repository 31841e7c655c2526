import numpy as np
import pytest
import torch

from tests import tiny
from transcouplet.features.ids import build_vocabulary
from transcouplet.features.parquet import read_ids
from transcouplet.inference.prompt import Prompt
from transcouplet.model.config import NetworkConfig
from transcouplet.model.network import Network
from transcouplet.pairs import load_pairs
from transcouplet.training.data import Dataset

CPU = torch.device("cpu")
VARIANTS = [*tiny.PAPER_VARIANTS, "aligned", "fused"]


@pytest.mark.parametrize(
    ("variant", "millions"), list(zip(tiny.PAPER_VARIANTS, [54.3, 106.3, 60.7, 112.6], strict=True))
)
def test_parameter_count_matches_paper_at_full_scale(variant, millions):
    vocabulary, _ = build_vocabulary([chr(0x4E00 + i) for i in range(9108)], [])
    config = NetworkConfig.parse(tiny.read_default_params()["variants"][variant]["network"])
    with torch.device("meta"):
        count = sum(weight.numel() for weight in Network(config, vocabulary, 768).parameters())
    assert count / 1e6 == pytest.approx(millions, rel=0.03)


def compute_training_logits(model, directory, row=0, upper=0):
    """By the path that training takes: from the parquet files."""
    data = Dataset(directory / "data/features", "train", model.metadata, CPU)
    batch = data.collate_batch(np.array([row]), np.array([upper]))
    with torch.no_grad():
        states = model.network.eval()(batch.source, batch.previous, batch.is_reversed)
        pointer_offsets = model.network.compute_pointer_offsets(
            states, batch.source["characters"], batch.targets
        )
        return (states @ model.network.output_embedding.T).scatter_add(2, *pointer_offsets)[0]


@pytest.fixture(scope="module")
def minimal_pairs(tmp_path_factory, bert_directory):
    """Features of two pairs that differ in one late character, which changes how 长 is read."""
    directory = tiny.write_project(tmp_path_factory.mktemp("minimal_pairs"), bert_directory)
    (directory / "data/corpus").mkdir()
    rows = "云开千岭秀色\t雨过一长江清\n云开千岭秀色\t雨过一长大清\n" * 2
    for split in "train", "valid":
        (directory / f"data/corpus/{split}.tsv").write_text(rows, encoding="utf-8")
    tiny.run_stages(directory, "inputs ids glyphs bert bert_table plan")
    return directory


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_logits_are_independent_of_later_target_characters(minimal_pairs, variant):
    model = tiny.create_untrained_model(minimal_pairs, variant)
    first, second = (compute_training_logits(model, minimal_pairs, row) for row in (0, 1))
    assert torch.equal(first[:5], second[:5])  # up to the logits for the changed character itself
    assert not torch.allclose(first[5], second[5], atol=1e-2)


@pytest.mark.slow
def test_contextual_ids_of_minimal_pairs_differ_before_changed_character(minimal_pairs):
    for kind in "pinyin", "pos":
        _, ids = read_ids(minimal_pairs / "data/features/ids/train.parquet", kind)
        assert ids[1, 3] != ids[1, 9]


@pytest.mark.parametrize(
    ("variant", "upper"), [*((v, False) for v in VARIANTS), ("aligned", True), ("fused", True)]
)
def test_incremental_decoding_matches_training_logits(features, variant, upper):
    model = tiny.create_untrained_model(features, variant)
    pairs = load_pairs(features / "data/corpus/train.tsv")
    row = max(range(len(pairs)), key=lambda row: len(pairs[row][0]))
    source, target = pairs[row][::-1] if upper else pairs[row]
    expected = compute_training_logits(model, features, row, int(upper)).log_softmax(1)
    engine = tiny.create_decoder(model).engine
    actual = tiny.decode_incrementally(engine, Prompt(source, upper), target)
    np.testing.assert_allclose(actual, expected, atol=5e-3, rtol=0)
