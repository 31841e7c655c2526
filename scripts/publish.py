"""Merge the last run into `docs/results/PROFILE/`, and bundle the `full` aligned model."""

import shutil
from pathlib import Path

from scripts.bundle import bundle
from scripts.locks import LOCKS_DIRECTORY, RunLock, require_locked_models
from scripts.snapshots import Metrics
from scripts.summary import load_last_run
from stages.paths import CURVES, PREDICTIONS, REPORTS
from stages.report import compute_output_hashes
from stages.runtime import exit_on_user_error
from transcouplet.errors import InputError
from transcouplet.evaluation.figure import draw_figure
from transcouplet.evaluation.record import RunRecord
from transcouplet.evaluation.report import render_report
from transcouplet.files import copy_file, read_json, write_json, write_text
from transcouplet.model.bundled import BUNDLED_MODEL

RESULTS_DIRECTORY = Path("docs/results")


def main() -> None:
    record, metrics = load_last_run(), read_json(REPORTS / "metrics.json")
    _require_publishable(record, metrics)
    directory, lock = RESULTS_DIRECTORY / record.profile, RunLock()
    new_variants = {
        name: variant.model_copy(update={"lock": lock.relative_path})
        for name, variant in record.variants.items()
    }
    record = record.model_copy(update={"variants": new_variants})
    if (directory / "run.json").is_file():
        record = _merge_records(RunRecord.load(directory / "run.json"), record, directory)
        metrics = read_json(directory / "metrics.json") | metrics
    if record.profile == "full" and "aligned" in new_variants:
        bundle(record, BUNDLED_MODEL)

    for name in new_variants:
        copy_file(PREDICTIONS / f"{name}.txt", directory / f"{name}.txt")
        copy_file(CURVES / f"{name}.json", directory / "curves" / f"{name}.json")
    lock.save(directory)
    write_published_run(record, metrics, directory)
    referenced_locks = {variant.lock for variant in record.variants.values()}
    for path in (directory / LOCKS_DIRECTORY).glob("*/"):
        if path.relative_to(directory).as_posix() not in referenced_locks:
            shutil.rmtree(path)
    print(f"Published {', '.join(new_variants)} in {directory}.")
    print("If you have a DVC remote, run `dvc push` now, so that the models can be fetched.")


def write_published_run(record: RunRecord, metrics: Metrics, directory: Path) -> None:
    write_json(directory / "metrics.json", metrics)
    record.save(directory / "run.json")
    draw_figure(record, directory / "curves", directory / "figure.png")
    write_text(directory / "README.md", render_report(record))


def _require_publishable(record: RunRecord, metrics: Metrics) -> None:
    if record.split != "test":
        raise InputError("reports.test_split_required")
    if record.data.source == "own":
        raise InputError("reports.own_corpus", directory=str(RESULTS_DIRECTORY))
    for name, variant in record.variants.items():
        has_same_scores = variant.scores.items() <= metrics.get(name, {}).items()
        if not has_same_scores or variant.sha256 != compute_output_hashes(name):
            raise InputError("reports.stale_report", variant=name)
    require_locked_models(record.variants)


def _merge_records(published: RunRecord, record: RunRecord, directory: Path) -> RunRecord:
    retained = sorted(published.variants.keys() - record.variants.keys())
    if retained and published.data.sha256 != record.data.sha256:
        raise InputError(
            "reports.different_data", variants=", ".join(retained), directory=str(directory)
        )
    return record.model_copy(update={"variants": published.variants | record.variants})


if __name__ == "__main__":
    with exit_on_user_error():
        main()
