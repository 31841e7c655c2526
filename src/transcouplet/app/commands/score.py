"""`transcouplet score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from transcouplet.app.options import JsonOption
from transcouplet.app.terminal import print_json, print_stdout
from transcouplet.corpus.lines import read_reference_split, read_system_outputs
from transcouplet.errors import InputError
from transcouplet.messages import Message
from transcouplet.pairs import Couplet

if TYPE_CHECKING:
    from transcouplet.evaluation.bootstrap import AdditiveMetric

RESAMPLE_COUNT = 1000


def run_score(
    outputs_path: Annotated[Path, Argument(metavar="FILE")],
    data_directory: Annotated[Path, Option("--data", metavar="DIRECTORY")],
    baseline_path: Annotated[Path | None, Option("--against", metavar="FILE")] = None,
    as_json: JsonOption = False,
) -> None:
    test_pairs = _read_split(data_directory / "test")
    outputs = read_system_outputs(outputs_path, len(test_pairs))
    baseline = read_system_outputs(baseline_path, len(test_pairs)) if baseline_path else None
    train_pairs = _read_split(data_directory / "train")

    from transcouplet.evaluation.metrics import Scorer

    scorer = Scorer(train_pairs, train_pairs)
    scores = scorer.compute_metrics(test_pairs, outputs)
    if baseline is None:
        result: object = scores.values
        rows = [f"{name:<18}{value:>10.4f}" for name, value in scores.values.items()]
    else:
        result = comparisons = {
            name: _compare_metrics(scores.additive[name], baseline_metric)
            for name, baseline_metric in scorer.compute_metrics(
                test_pairs, baseline
            ).additive.items()
        }
        rows = [_format_comparison(name, comparison) for name, comparison in comparisons.items()]
    if as_json:
        print_json(result)
    else:
        print_stdout(*rows)


def _compare_metrics(
    metric: "AdditiveMetric", baseline: "AdditiveMetric"
) -> dict[str, float | str]:
    from transcouplet.evaluation.bootstrap import compute_difference_interval

    low, high = compute_difference_interval(metric, baseline, RESAMPLE_COUNT)
    verdict = "higher" if low > 0 else "lower" if high < 0 else "no clear difference"
    values = {"value": metric.value, "against": baseline.value, "low": low, "high": high}
    return {**values, "verdict": verdict}


def _format_comparison(name: str, comparison: dict[str, float | str]) -> str:
    # In JSON, `verdict` is a key that programs compare, so it is translated only here.
    verdict = Message(f"app.comparison_{str(comparison['verdict']).replace(' ', '_')}")
    return Message("app.comparison", name=name, **{**comparison, "verdict": verdict})


def _read_split(directory: Path) -> list[Couplet]:
    if not (pairs := read_reference_split(directory)):
        raise InputError("app.no_couplets", source=str(directory))
    return pairs
