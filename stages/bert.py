"""Cache BERT's hidden states, if a variant in `run` reads them."""

import shutil
from pathlib import Path

from tqdm import tqdm

from stages.paths import CORPUS, FEATURES, INPUTS
from stages.resume import open_resume_directory
from stages.runtime import run_stage
from transcouplet.errors import translate_oom_error
from transcouplet.features.encoder import PinnedEncoder
from transcouplet.features.parquet import SHARD_PAIRS, get_shard_path, write_vectors
from transcouplet.files import compute_sha256, read_json, write_json
from transcouplet.messages import Message
from transcouplet.pairs import load_pairs

_SPLIT_PATHS = {split: CORPUS / f"{split}.tsv" for split in ("train", "valid")}
_OUTPUT_DIRECTORY = FEATURES / "bert"


def main() -> None:
    shutil.rmtree(_OUTPUT_DIRECTORY, ignore_errors=True)
    if encoder := read_json(INPUTS / "bert.json"):
        _write_shards(PinnedEncoder.parse(encoder))
    else:
        _write_hashes(_OUTPUT_DIRECTORY)


def _write_hashes(directory: Path) -> None:
    hashes = {shard.name: compute_sha256(shard) for shard in sorted(directory.glob("*.parquet"))}
    write_json(directory / "shards.json", hashes)


@translate_oom_error(Message("training.reduce_encoder"))
def _write_shards(encoder: PinnedEncoder) -> None:
    from transcouplet.features.bert import Bert  # torch and transformers take seconds to import
    from transcouplet.hardware import configure_allocator, select_device, select_dtype

    configure_allocator()
    bert = Bert(encoder, select_device(), select_dtype(select_device()))
    with open_resume_directory(
        "bert", [INPUTS / "bert.json", *_SPLIT_PATHS.values()]
    ) as resume_directory:
        for split, split_path in _SPLIT_PATHS.items():
            pairs = load_pairs(split_path)
            starts = range(0, len(pairs), SHARD_PAIRS)
            for shard, start in enumerate(tqdm(starts, desc=split, unit="shard")):
                if not (path := get_shard_path(resume_directory, split, shard)).exists():
                    write_vectors(path, **bert.encode_pairs(pairs[start : start + SHARD_PAIRS]))
        _write_hashes(
            resume_directory
        )  # before the move, because DVC deletes a killed stage's outputs
        FEATURES.mkdir(parents=True, exist_ok=True)
        shutil.move(resume_directory, _OUTPUT_DIRECTORY)


if __name__ == "__main__":
    run_stage(main)
