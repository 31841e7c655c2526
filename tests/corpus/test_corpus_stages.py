"""The `download` and `filter` stages, on a mirror and a corpus that the tests write."""

import pytest

from tests import tiny
from transcouplet.files import read_json, write_json, write_lines, write_text
from transcouplet.pairs import load_pairs

pytestmark = pytest.mark.slow  # `tiny.run_stages` imports torch

PAIRS = tiny.SAMPLE[:200]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.delenv("DVC_ROOT", raising=False)
    return tiny.write_project(tmp_path, tmp_path / "unused_encoder")


def run_download(project, source, needs_font=False):
    write_json(project / "data/inputs/corpus.json", {"source": source})
    write_json(project / "data/inputs/font.json", needs_font)
    tiny.run_stages(project, "download")


def write_mirror(project, train_pairs):
    for key in tiny.read_default_params()["download"]:
        write_text(project / "mirror" / key, "赌博\n")
    for split, pairs in ("train", train_pairs), ("test", tiny.SAMPLE[-5:]):
        for name, lines in zip(("in.txt", "out.txt"), zip(*pairs, strict=True), strict=True):
            write_lines(project / "mirror/couplet" / split / name, lines)
    tiny.set_params(project, mirror="mirror")


@pytest.mark.parametrize("needs_font", [True, False])
def test_download_fetches_font_only_when_needed(project, needs_font):
    write_mirror(project, PAIRS)
    run_download(project, "public", needs_font)
    assert (project / "data/raw/fonts").exists() is needs_font


def test_filter_counts_lost_characters_only_in_selected_rows(project):
    write_mirror(project, [("山□", "水长"), *PAIRS, ("风□", "月明")])
    tiny.set_params(project, profiles__tiny__data={"source": "public", "rows": 150})
    run_download(project, "public")
    tiny.run_stages(project, "filter")
    summary = read_json(project / "data/corpus/summary.json")
    assert (summary["rows"], summary["rows_with_lost_characters"]) == (150, 1)


@pytest.mark.parametrize(
    ("layout", "is_swapped", "note_count"),
    [("auto", True, 1), ("table-reversed", True, 0), ("table", False, 0)],
)
def test_filter_orders_sides_by_corpus_layout(project, layout, is_swapped, note_count):
    file_pairs = [pair[::-1] for pair in PAIRS]
    write_lines(project / "mine.tsv", ["b\ta", *map("\t".join, file_pairs)])
    tiny.set_params(project, corpus="mine.tsv", corpus_layout=layout)
    run_download(project, "own")
    tiny.run_stages(project, "filter")
    train_pairs = set(load_pairs(project / "data/corpus/train.tsv"))
    assert train_pairs and train_pairs <= set(PAIRS if is_swapped else file_pairs)
    assert len(read_json(project / "data/corpus/summary.json")["notes"]) == note_count
