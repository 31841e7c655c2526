"""Drop invalid pairs, and split the rest into training, validation and test sets."""

import gc
import sys
from array import array
from collections import Counter
from collections.abc import Sequence

from stages.paths import CORPUS, RAW
from stages.runtime import read_params, run_stage
from transcouplet.corpus.cells import sample_evenly
from transcouplet.corpus.filtering import DataParams, FilterParams, filter_and_split
from transcouplet.corpus.layout import Layout
from transcouplet.corpus.public import read_public_split
from transcouplet.corpus.reading import NumberedPair, read_pairs
from transcouplet.corpus.rows import drain_list
from transcouplet.corpus.words import read_words
from transcouplet.files import read_json, write_json, write_lines
from transcouplet.form.script import is_traditional, simplify
from transcouplet.pairs import Couplet, save_pairs


def main() -> None:
    params, origin = read_params(), read_json(RAW / "source.json")
    settings = FilterParams.parse(params["filter"])
    data = DataParams.parse(params["profiles"][params["profile"]]["data"])
    skipped: list[tuple[int, str]] = []
    layout, notes = None, []
    if origin["source"] == "public":
        pairs = read_public_split(RAW / "couplet/train")
        test = read_public_split(RAW / "couplet/test")
        rows: Sequence[int] = range(1, len(pairs) + 1)
        held_out_fraction = data.valid_share or settings.held_out
    else:
        # `corpus_layout` describes the user's file, not the bundled sample.
        layout_param: Layout = params["corpus_layout"] if origin["source"] == "own" else "auto"
        corpus = read_pairs(min((RAW / "own").iterdir()), layout_param)
        layout, notes = corpus.layout, corpus.notes
        for note in notes:
            print(note, file=sys.stderr)
        skipped = [(row.row, row.reason) for row in corpus.skipped]
        rows = array("q", (pair.row for pair in corpus.pairs))
        pairs = _drain_simplified_pairs(corpus.pairs)
        test, held_out_fraction = None, settings.held_out
    selected_pairs = pairs[: data.rows]
    words = read_words(RAW / "couplet/badwords.txt") if settings.words else []
    result = filter_and_split(selected_pairs, test, words, held_out_fraction, data.train_pairs)

    for split, kept in result.splits.items():
        save_pairs(CORPUS / f"{split}.tsv", kept)
    test_pairs = set() if test else set(result.splits["test"])
    save_pairs(CORPUS / "unfiltered.tsv", (pair for pair in pairs if pair not in test_pairs))
    dropped = sorted(skipped + [(rows[index], reason) for index, reason in result.dropped])
    write_lines(CORPUS / "dropped.tsv", (f"{row}\t{reason}" for row, reason in dropped))
    summary = origin | {
        "rows": len(selected_pairs) + len(skipped),
        "pairs": {split: len(kept) for split, kept in result.splits.items()},
        "dropped": dict(Counter(reason for _, reason in dropped).most_common()),
        "word_filter": settings.words,
        "word_hits": dict(result.word_hits.most_common(10)),
        "training_file_rows": len(pairs),
        "rows_with_lost_characters": sum("□" in upper + lower for upper, lower in selected_pairs),
        "layout": layout,
        "notes": notes,
    }
    write_json(CORPUS / "summary.json", summary)
    print(f"Kept {summary['pairs']}, and dropped {summary['dropped']}.", file=sys.stderr)
    print(f"The dropped rows' numbers are in {CORPUS / 'dropped.tsv'}.", file=sys.stderr)


def _drain_simplified_pairs(pairs: list[NumberedPair]) -> list[Couplet]:
    sample = "".join(pair.upper + pair.lower for pair in sample_evenly(pairs))
    convert_script = simplify if is_traditional(sample) else str
    return [(convert_script(upper), convert_script(lower)) for _, upper, lower in drain_list(pairs)]


if __name__ == "__main__":
    gc.disable()  # there are no reference cycles, and millions of objects to traverse
    run_stage(main)
