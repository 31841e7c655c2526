"""Decoding with CTranslate2, for exactly as many characters as each line has."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import ctranslate2

from transcouplet.features.grouping import group_indices, split_evenly


class PeerConfig(NamedTuple):
    worker_count: int
    thread_count: int  # for each worker
    batch_size: int  # in lines


class Peer:
    def __init__(self, directory: Path, config: PeerConfig, beam_size: int) -> None:
        self._beam_size, self._batch_size = beam_size, config.batch_size
        self._translator = ctranslate2.Translator(
            str(directory),
            compute_type="int8",
            inter_threads=config.worker_count,
            intra_threads=config.thread_count,
            max_queued_batches=-1,
        )

    def decode_lines(self, lines: Sequence[str]) -> None:
        """Every batch is queued before any is awaited, so that no worker is idle."""
        pending = []
        for length, rows in sorted(group_indices(map(len, lines)).items(), reverse=True):
            for batch in split_evenly(rows, self._batch_size):
                results = self._translator.translate_batch(
                    [list(lines[row]) for row in batch],
                    beam_size=self._beam_size,
                    min_decoding_length=length,
                    max_decoding_length=length,
                    asynchronous=True,
                )
                pending += [(length, result) for result in results]
        assert all(len(result.result().hypotheses[0]) == length for length, result in pending)
