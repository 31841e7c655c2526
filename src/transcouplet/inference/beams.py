"""The live hypotheses of a batch of lines, as arrays with one row each."""

from typing import NamedTuple

import numpy as np

from transcouplet.features.vocabulary import Ids
from transcouplet.inference.engine import Floats


class Beams(NamedTuple):
    """Sorted by line. A line has fewer rows after pruning, and none once it has finished."""

    lines: Ids  # the index in the batch
    parents: Ids  # the row in the previous step
    token_ids: Ids  # [rows, position]
    scores: Floats  # `guided_logprobs` minus the penalties
    guided_logprobs: Floats
    logprobs: Floats  # without conditions if guidance ran, else equal to `guided_logprobs`
    texts: list[str]  # holds forced characters that the vocabulary lacks

    @classmethod
    def create_empty(cls, line_count: int) -> "Beams":
        lines, zeros = np.arange(line_count), np.zeros(line_count, np.float32)
        token_ids = np.empty((line_count, 0), np.int64)
        return cls(lines, lines, token_ids, zeros, zeros, zeros, [""] * line_count)

    def select_rows(self, rows: Ids) -> "Beams":
        return Beams(
            self.lines[rows],
            self.parents[rows],
            self.token_ids[rows],
            self.scores[rows],
            self.guided_logprobs[rows],
            self.logprobs[rows],
            [self.texts[row] for row in rows.tolist()],
        )
