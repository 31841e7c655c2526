"""Answer the test lines with BERT's target states replaced by their means: see docs/paper.md."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import torch
import typer
from torch import Tensor

from stages.paths import CORPUS, FEATURES, MODELS, PLANS
from stages.predict import ensure_exported, predict_lines
from stages.runtime import exit_on_user_error
from transcouplet.errors import InputError
from transcouplet.features.parquet import SHARD_PAIRS, get_shard_path, read_vectors
from transcouplet.files import write_lines
from transcouplet.generation.writer import Writer
from transcouplet.hardware import configure_allocator, select_device
from transcouplet.inference.torch_engine import TorchEngine
from transcouplet.model.metadata import load_metadata
from transcouplet.pairs import MAX_SEQUENCE_LENGTH, load_pairs


def main(
    variant: Annotated[str, typer.Argument(help="A variant of the last run.")],
    output: Annotated[Path, typer.Argument(help="The file to write.")],
) -> None:
    configure_allocator()
    with exit_on_user_error():
        if not (PLANS / f"{variant}.decode.json").is_file():
            raise InputError("inference.not_in_run", variant=variant)
        if not load_metadata(MODELS / variant).encoder:
            raise InputError("inference.no_bert", variant=variant)
        writer = Writer(ensure_exported(variant))
        engine = writer.decoder.engine
        assert isinstance(engine, TorchEngine) and engine.bert
        mean_states = _compute_mean_states().to(select_device())

        def get_mean_states(previous: Sequence[Sequence[str]], position: int, *_: object) -> Tensor:
            return mean_states[position].expand(len(previous), 1, -1)

        engine.bert.extend = get_mean_states  # type: ignore[assignment, method-assign]
        uppers = [upper for upper, _ in load_pairs(CORPUS / "test.tsv")]
        write_lines(output, predict_lines(writer, uppers))


def _compute_mean_states() -> Tensor:
    """[positions, hidden_size], over the first shard. An unused position gets the overall mean."""
    vectors = read_vectors(get_shard_path(FEATURES / "bert", "train", 0), "lower")
    states = torch.tensor(vectors).float()
    pairs = load_pairs(CORPUS / "train.tsv")[:SHARD_PAIRS]
    positions = torch.cat([torch.arange(len(lower)) for _, lower in pairs])
    groups = (states[positions == position] for position in range(MAX_SEQUENCE_LENGTH))
    return torch.stack([(group if len(group) else states).mean(0) for group in groups])


if __name__ == "__main__":
    typer.run(main)
