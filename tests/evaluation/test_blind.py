import shutil
from contextlib import chdir

import pytest

from scripts import blind
from tests import tiny
from transcouplet.features.bert import Bert
from transcouplet.files import read_lines
from transcouplet.pairs import load_pairs


@pytest.mark.slow
def test_blind_answers_every_line_without_running_bert_on_target(features, tmp_path, monkeypatch):
    directory = shutil.copytree(features, tmp_path / "project")
    for variant in "fusion_decoder", "aligned":
        tiny.create_untrained_model(directory, variant).save(directory / "data/models" / variant)
    for method in "extend", "encode_target":
        monkeypatch.delattr(Bert, method)
    with chdir(directory):
        blind.main("fusion_decoder", directory / "blind.txt")
        for variant, message in ("aligned", "does not read BERT"), ("other", "not in the last"):
            with pytest.raises(SystemExit, match=message):
                blind.main(variant, directory / "blind.txt")
    lengths = [len(upper) for upper, _ in load_pairs(directory / "data/corpus/test.tsv")]
    assert list(map(len, read_lines(directory / "blind.txt"))) == lengths
