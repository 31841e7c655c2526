import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from pylopdf_fonts_zh_cn import serif_path
from safetensors.torch import load_file

from transcouplet.errors import InputError
from transcouplet.features import parquet
from transcouplet.features.bert import Bert
from transcouplet.features.encoder import EncoderParams, PinnedEncoder
from transcouplet.features.glyphs import draw_glyphs
from transcouplet.features.ids import build_vocabulary, encode_lines
from transcouplet.pairs import load_pairs

CPU = torch.device("cpu")


def load_bert(directory):
    return Bert(PinnedEncoder.identify(EncoderParams(name=str(directory))), CPU, torch.float32)


def test_encode_lines_uses_context_and_stays_aligned_across_punctuation():
    line = "长江……生长，银行"
    vocabulary, _ = build_vocabulary([line], [])
    ids = encode_lines([line], vocabulary, ["pinyin", "pos"], pos_hmm=False)
    read = [vocabulary.syllables[i] for i in ids["pinyin"]]
    assert read == ["cháng", "jiāng", "", "", "shēng", "zhǎng", "", "yín", "háng"]
    assert [vocabulary.tags[i] for i in ids["pos"]][:3] == ["ns", "ns", "x"]


def test_vocabulary_counts_exclude_held_out_lines():
    vocabulary, counts = build_vocabulary(["山山水"], ["月月"])
    assert dict(zip(vocabulary.tokens[2:], counts[2:], strict=True)) == {"山": 2, "水": 1, "月": 0}


def test_stored_ids_decode_to_training_pairs(features):
    path = features / "data/features/ids/train.parquet"
    assert pq.read_schema(path).names == parquet.IDS_SCHEMA.names
    vocabulary, _ = parquet.read_vocabulary(features / "data/features/vocabulary.parquet")
    lengths, ids = parquet.read_ids(path, "characters")
    uppers, lowers = zip(*load_pairs(features / "data/corpus/train.tsv"), strict=True)
    assert lengths.tolist() == [len(line) for line in uppers]
    assert ["".join(vocabulary.tokens[i] for i in side) for side in ids] == [
        "".join(uppers),
        "".join(lowers),
    ]


def test_draw_glyphs_renders_characters_and_zeros_for_missing_ones():
    one, dense, missing, special = draw_glyphs(["一", "鑫", "\U0002a6d6", "<s>"], [serif_path()])
    rows = np.flatnonzero(one.reshape(24, 24).max(1) > 128)
    assert 8 < rows.min() <= rows.max() < 15
    assert dense.sum() > 4 * one.sum()
    assert not missing.any() and not special.any()


@pytest.mark.corpus
def test_draw_glyphs_falls_back_to_second_font_for_missing_characters(shared):
    fang = shared / "fonts/FandolFang-Regular.otf"
    tokens = [chr(code) for code in range(0x4E00, 0x4E40)]
    alone, both = draw_glyphs(tokens, [fang]), draw_glyphs(tokens, [fang, serif_path()])
    drawn = alone.any(1)
    assert not drawn.all() and both.any(1).all()
    assert (both[drawn] == alone[drawn]).all()


def test_bert_states_are_unchanged_with_2020_checkpoint_layout(bert_directory, tmp_path):
    shutil.copy(bert_directory / "vocab.txt", tmp_path)
    (tmp_path / "config.json").write_text(
        (bert_directory / "config.json").read_text().replace('"model_type": "bert",', "")
    )
    weights = load_file(bert_directory / "model.safetensors")
    old = {
        f"bert.{name}".replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): w
        for name, w in weights.items()
    }
    torch.save(old | {"cls.predictions.bias": torch.zeros(3)}, tmp_path / "pytorch_model.bin")
    assert torch.equal(
        load_bert(tmp_path).encode_source(["春风"]),
        load_bert(bert_directory).encode_source(["春风"]),
    )


def test_encoder_is_rejected_when_changed_or_incomplete(bert_directory, tmp_path):
    with pytest.raises(InputError, match="has changed"):
        Bert(PinnedEncoder(name=str(bert_directory), sha256="0"), CPU, torch.float32)
    with pytest.raises(InputError, match=r"no config\.json"):
        EncoderParams(name=str(tmp_path)).locate()


def test_text_lines_equal_training_pairs(features):
    uppers, lowers = zip(*load_pairs(features / "data/corpus/train.tsv"), strict=True)
    assert list(parquet.read_text_lines(features / "data/features", "train")) == [*uppers, *lowers]
