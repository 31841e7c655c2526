"""Recompute a published run's test metrics from its outputs, after a metric or a rule changes."""

import math
from typing import Annotated

import typer

from scripts.publish import RESULTS_DIRECTORY, write_published_run
from stages.evaluate import score_references
from stages.paths import CORPUS
from stages.report import load_data_record
from stages.runtime import exit_on_user_error, read_params
from transcouplet.errors import InputError
from transcouplet.evaluation.metrics import Scorer, get_signatures
from transcouplet.evaluation.params import EvaluateParams
from transcouplet.evaluation.record import RunRecord
from transcouplet.evaluation.scoring import summarize_results
from transcouplet.files import read_json, read_lines
from transcouplet.pairs import load_pairs

_TOLERANCE = 1e-6  # processors round differently


def main(
    profile: Annotated[str, typer.Argument(help="data/corpus must hold this profile's splits.")],
) -> None:
    with exit_on_user_error():
        rescore_profile(profile)


def rescore_profile(profile: str) -> None:
    directory = RESULTS_DIRECTORY / profile
    if not (path := directory / "run.json").is_file():
        raise InputError("reports.not_published", path=str(path))
    if not (path := CORPUS / "summary.json").is_file():
        raise InputError("reports.no_run", path=str(path))
    record = RunRecord.load(directory / "run.json")
    data = load_data_record(record.data.occasions)
    if splits := [name for name, value in data.sha256.items() if value != record.data.sha256[name]]:
        raise InputError(
            "reports.different_splits", directory=str(CORPUS), splits=", ".join(splits)
        )

    resamples = EvaluateParams.parse(read_params()["evaluate"]).resamples
    train, test = load_pairs(CORPUS / "train.tsv"), load_pairs(CORPUS / "test.tsv")
    scorer = Scorer(load_pairs(CORPUS / "unfiltered.tsv"), train)
    metrics, variants = read_json(directory / "metrics.json"), {}
    for name, variant in record.variants.items():
        if not (path := directory / f"{name}.txt").is_file():
            raise InputError("reports.not_published", path=str(path))
        row = summarize_results(scorer.compute_metrics(test, list(read_lines(path))), resamples)
        for metric, value in row.scores.items():
            if not math.isclose(value, variant.scores.get(metric, math.nan), rel_tol=_TOLERANCE):
                print(f"{name}.{metric}: {variant.scores.get(metric)} -> {value}")
                metrics[name].pop(f"valid_{metric}", None)  # its outputs are not published
        metrics[name] |= row.scores
        # The metrics that need the model, such as perplexity, are kept.
        scores, intervals = variant.scores | row.scores, variant.intervals | row.intervals
        variants[name] = variant.model_copy(update={"scores": scores, "intervals": intervals})
    update = {
        "signatures": get_signatures(),
        "variants": variants,
        "references": score_references(scorer, train, test, "test", resamples),
        "data": data,
    }
    write_published_run(record.model_copy(update=update), metrics, directory)


if __name__ == "__main__":
    typer.run(main)
