"""The stages, run in this process."""

import subprocess

import pytest

from tests import tiny
from transcouplet.files import read_json, write_lines
from transcouplet.form.script import simplify, traditionalize
from transcouplet.pairs import load_pairs


def test_bert_writes_no_shard_when_no_variant_reads_states(empty_project):
    tiny.set_params(empty_project, run=["aligned"], encoder__name="nowhere/at/all")
    tiny.run_stages(empty_project, "inputs download filter bert")
    assert [file.name for file in (empty_project / "data/features/bert").iterdir()] == [
        "shards.json"
    ]


@pytest.mark.slow
def test_bert_skips_finished_shards_after_interruption(empty_project, monkeypatch):
    from transcouplet.features.bert import Bert

    computed, encode_pairs = [], Bert.encode_pairs

    def interrupt_second_call(bert, pairs):
        computed.append(len(pairs))
        if len(computed) == 2:
            raise KeyboardInterrupt
        return encode_pairs(bert, pairs)

    monkeypatch.setattr(Bert, "encode_pairs", interrupt_second_call)
    with pytest.raises(KeyboardInterrupt):
        tiny.run_stages(empty_project, "inputs download filter bert")
    tiny.run_stages(empty_project, "bert")
    assert computed[0] != computed[1] == computed[2] and len(computed) == 3
    assert not list(empty_project.glob(".resume/*/"))


def test_filter_keeps_listed_words_when_disabled(empty_project):
    hits = []
    for words in True, False:
        tiny.set_params(empty_project, filter__words=words, profiles__tiny__data__rows=None)
        tiny.run_stages(empty_project, "inputs download filter")
        hits.append(read_json(empty_project / "data/corpus/summary.json")["dropped"])
    assert hits == [{"sensitive word": 8}, {}]


def test_filter_reads_traditional_spreadsheet_like_clean_file(empty_project):
    pairs = [pair for pair in tiny.SAMPLE[:200] if simplify(traditionalize(str(pair))) == str(pair)]
    write_lines(empty_project / "clean.tsv", map("\t".join, pairs))
    rows = ["下联,上联", *(f"{lower},{upper}" for upper, lower in pairs), "abc,def"]
    (empty_project / "我的.csv").write_bytes(traditionalize("\r\n".join(rows)).encode("gb18030"))
    splits = []
    for name in "clean.tsv", "我的.csv":
        tiny.set_params(empty_project, corpus=name)
        tiny.run_stages(empty_project, "inputs download filter")
        splits.append(load_pairs(empty_project / "data/corpus/train.tsv"))
    assert splits[0] == splits[1] and len(splits[0]) > 100
    assert (
        (empty_project / "data/corpus/dropped.tsv")
        .read_text()
        .splitlines()[-1]
        .startswith(f"{len(rows)}\t")
    )


def compute_git_blob_id(path):
    return subprocess.check_output(["git", "hash-object", "--no-filters", path], text=True).strip()


@pytest.mark.corpus
def test_quick_profile_splits_mirror_without_overlap(empty_project, shared):
    tiny.set_params(empty_project, profile="quick", mirror=str(shared), run=["aligned"])
    tiny.run_stages(empty_project, "inputs download filter")
    summary = read_json(empty_project / "data/corpus/summary.json")
    assert (summary["pairs"]["train"], summary["pairs"]["test"]) == (20_000, 4000)
    expected_unpinned = [
        key
        for key in ("couplet/train/in.txt", "couplet/train/out.txt")
        if compute_git_blob_id(shared / key)
        != tiny.read_default_params()["download"][key]["git_blob"]
    ]
    assert summary["unpinned"] == expected_unpinned  # empty on a copy of the upstream files
    train, test = (
        {line for pair in load_pairs(empty_project / f"data/corpus/{split}.tsv") for line in pair}
        for split in ("train", "test")
    )
    assert not train & test
