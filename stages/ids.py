"""Build the vocabulary, and each split's ids, occasion labels and keyword candidates."""

import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import batched
from multiprocessing import parent_process
from multiprocessing.process import BaseProcess
from threading import Thread

import pyarrow as pa

from stages.paths import CORPUS, FEATURES
from stages.runtime import read_params, run_stage
from transcouplet.features.ids import IdParams, build_vocabulary, encode_lines
from transcouplet.features.occasions import label_occasions, load_occasions
from transcouplet.features.parquet import (
    ID_KINDS,
    build_ids_table,
    write_conditions,
    write_ids,
    write_vocabulary,
)
from transcouplet.features.tagging import find_word_starts
from transcouplet.features.vocabulary import Vocabulary
from transcouplet.files import write_json
from transcouplet.pairs import Couplet, load_pairs

_CHUNK_PAIRS = 10_000
_MAX_WORKERS = 8  # each holds a copy of jieba's dictionary


def main() -> None:
    pos_hmm = IdParams.parse(read_params()["ids"]).pos_hmm
    cpu_count = getattr(os, "process_cpu_count", os.cpu_count)() or 1  # Python 3.12 lacks the first
    with ProcessPoolExecutor(min(cpu_count, _MAX_WORKERS), initializer=_exit_with_parent) as pool:
        splits = {split: load_pairs(CORPUS / f"{split}.tsv") for split in ("train", "valid")}
        lines = ((line for pair in pairs for line in pair) for pairs in splits.values())
        vocabulary, counts = build_vocabulary(*lines)
        write_vocabulary(FEATURES / "vocabulary.parquet", vocabulary, counts)
        occasion_counts = {}
        for split, pairs in splits.items():
            chunks = batched(pairs, _CHUNK_PAIRS)
            tables = pool.map(partial(_encode_pairs, vocabulary, pos_hmm), chunks)
            occasion_counts[split] = label_conditions(split, pairs)
            write_ids(FEATURES / "ids" / f"{split}.parquet", tables)
    write_json(FEATURES / "conditions/occasion_counts.json", occasion_counts)


def label_conditions(split: str, pairs: Sequence[Couplet]) -> dict[str, int]:
    """Write the split's condition features, and return the number of pairs of each occasion."""
    occasions = list(label_occasions(map("\n".join, pairs)))
    word_starts = (find_word_starts(pair[side] for pair in pairs) for side in range(2))
    lengths = [len(upper) for upper, _ in pairs]
    write_conditions(FEATURES / "conditions" / f"{split}.parquet", lengths, occasions, word_starts)
    counts = Counter(occasions)
    return {key: counts[key] for key in load_occasions()}


def _exit_with_parent() -> None:
    """Otherwise the workers of a killed stage would block on their queue indefinitely."""

    def wait_and_exit(parent: BaseProcess) -> None:
        parent.join()
        os._exit(1)

    Thread(target=wait_and_exit, args=[parent_process()], daemon=True).start()


def _encode_pairs(vocabulary: Vocabulary, pos_hmm: bool, pairs: Sequence[Couplet]) -> pa.Table:
    sides = (encode_lines(side, vocabulary, ID_KINDS, pos_hmm) for side in zip(*pairs, strict=True))
    return build_ids_table([len(upper) for upper, _ in pairs], sides)


if __name__ == "__main__":
    run_stage(main)
