"""Test the paper's two claims on sets of its four variants' outputs, and print a Markdown table."""

from itertools import product
from pathlib import Path
from typing import Annotated

import typer

from stages.runtime import exit_on_user_error
from transcouplet.corpus.public import read_answers, read_public_split
from transcouplet.evaluation.bleu import compute_bleu_metrics
from transcouplet.evaluation.bootstrap import AdditiveMetric, compute_difference_interval
from transcouplet.evaluation.markdown import format_table
from transcouplet.evaluation.metrics import get_format_spec

_RESAMPLES = 1000
_COMPARISONS = {
    "Fusion minus BERT, in the decoder": ("fusion_decoder", "anchi_decoder"),
    "Fusion minus BERT, in the transformer": ("fusion_transformer", "anchi_transformer"),
    "Decoder minus transformer, with BERT": ("anchi_decoder", "anchi_transformer"),
    "Decoder minus transformer, with fusion": ("fusion_decoder", "fusion_transformer"),
}


def main(
    directories: Annotated[list[Path], typer.Argument(help="Each has VARIANT.txt for all four.")],
    data: Annotated[Path, typer.Option(help="Has test/, with in.txt and out.txt.")],
) -> None:
    variants = sorted({variant for pair in _COMPARISONS.values() for variant in pair})
    with exit_on_user_error():
        test = read_public_split(data / "test")
        metrics = {
            (directory, variant): compute_bleu_metrics(
                test, read_answers(directory / f"{variant}.txt", len(test))
            )
            for directory, variant in product(directories, variants)
        }
    rows = []
    for name, directory in product(("bleu", "paper_bleu"), directories):
        cells = (
            _format_difference(
                metrics[directory, first][name], metrics[directory, second][name], name
            )
            for first, second in _COMPARISONS.values()
        )
        rows.append([name, directory, *cells])
    print(format_table(["Metric", "Outputs", *_COMPARISONS], rows))


def _format_difference(first: AdditiveMetric, second: AdditiveMetric, name: str) -> str:
    low, high = compute_difference_interval(first, second, _RESAMPLES)
    spec = f"+{get_format_spec(name)}"
    return f"{first.value - second.value:{spec}} ({low:{spec}} to {high:{spec}})"


if __name__ == "__main__":
    typer.run(main)
