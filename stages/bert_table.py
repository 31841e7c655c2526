"""Extract BERT's input embedding for the vocabulary, if a variant in `run` needs it."""

import numpy as np

from stages.paths import FEATURES, INPUTS
from stages.runtime import run_stage
from transcouplet.features.encoder import PinnedEncoder
from transcouplet.features.parquet import read_vocabulary, write_vectors
from transcouplet.files import read_json


def main() -> None:
    vectors = np.zeros((0, 1), dtype=np.float16)
    if encoder := read_json(INPUTS / "bert_table.json"):
        import torch

        from transcouplet.features.bert import Bert

        vocabulary, _ = read_vocabulary(FEATURES / "vocabulary.parquet")
        bert = Bert(PinnedEncoder.parse(encoder), torch.device("cpu"), torch.float32)
        vectors = bert.extract_embedding(vocabulary.tokens)
    write_vectors(FEATURES / "bert_table.parquet", vector=vectors)


if __name__ == "__main__":
    run_stage(main)
