"""Render the recorded runs of every study as `docs/results/experiments/README.md`."""

import statistics
from collections.abc import Sequence

from matplotlib.figure import Figure

from scripts.run_keys import compute_code_fingerprint, compute_run_key
from scripts.studies import RUNS_PATH, Study, SweepRun, read_runs, read_studies
from stages.runtime import exit_on_user_error
from transcouplet.evaluation.markdown import escape_markdown, format_table
from transcouplet.evaluation.metrics import get_format_spec
from transcouplet.features.grouping import group_indices
from transcouplet.files import atomic_write, write_text

StudyResults = dict[str, list[SweepRun]]  # by row, one run for each seed
_INTRODUCTION = """# Experiments

`python -m scripts.tabulate` writes this page from [`runs.jsonl`](runs.jsonl), which has every run's
overrides and metrics. All scores are on the validation set. ± is the standard deviation over seeds.
Seconds are processor time, of the stages that DVC did not restore from its cache. Rows with
different dtypes ran on different processors, so their seconds are not comparable."""


def main() -> None:
    runs, code_fingerprint = read_runs(RUNS_PATH), compute_code_fingerprint()
    parts = [_INTRODUCTION]
    for name, study in read_studies().items():
        results, revision = select_results(study, runs, code_fingerprint)
        if not results:
            continue
        caption = f"`python -m scripts.sweep {name}`"
        if revision:
            caption = (
                f"Measured at commit {escape_markdown(revision)}. The code or the params have "
                f"changed since, so {caption} runs the study again."
            )
        parts += [f"## {escape_markdown(study.title)}", caption, _format_study(study, results)]
        if study.plot and _plot_against_time(results, name):
            parts.append(f"![Perplexity and BLEU against training time]({name}.png)")
    write_text(RUNS_PATH.with_name("README.md"), "\n\n".join(parts) + "\n")


def select_results(
    study: Study, runs: Sequence[SweepRun], code_fingerprint: str
) -> tuple[StudyResults, str | None]:
    """The current runs or, if it has more of them, an earlier revision's with that revision.

    A table never mixes revisions, since its rows would then differ by more than their overrides.
    """
    candidates: dict[str | None, StudyResults] = {None: {}}
    runs_by_key = {run.key: run for run in runs}
    for row in study.rows:
        for overrides in study.list_overrides(row):
            matches: dict[str | None, SweepRun] = {
                run.revision: run for run in runs if study.is_same_run(run.set, overrides)
            }
            if current := runs_by_key.get(compute_run_key(overrides, code_fingerprint)):
                matches[None] = current
            for revision, run in matches.items():
                candidates.setdefault(revision, {}).setdefault(row, []).append(run)
    newest_first = [None, *(run.revision for run in reversed(runs) if run.revision in candidates)]
    selected = max(newest_first, key=lambda revision: sum(map(len, candidates[revision].values())))
    return candidates[selected], selected


def _format_study(study: Study, results: StudyResults) -> str:
    rows = {row: _format_cells(study, runs) for row, runs in results.items()}
    header = ["", *next(iter(rows.values()))]
    return format_table(header, ([row, *cells.values()] for row, cells in rows.items()))


def _format_cells(study: Study, runs: Sequence[SweepRun]) -> dict[str, str]:
    training = runs[0].training
    cells = {
        "Seeds": str(len(runs)),
        "Parameters": f"{training.parameters / 1e6:.1f}M",
        "Steps": f"{training.steps:,}",
        "Dtype": training.device.rpartition(" ")[2],
        "Training s": _format_mean_seconds(runs, "train"),
    }
    if study.depends_on_decoding:
        cells["Decoding s"] = _format_mean_seconds(runs, "predict")
    return cells | {metric: _format_mean_score(runs, metric) for metric in study.metrics}


def _format_mean_seconds(runs: Sequence[SweepRun], stage: str) -> str:
    seconds = [run.processor_seconds[stage] for run in runs if stage in run.processor_seconds]
    return f"{statistics.mean(seconds):,.0f}" if seconds else ""


def _format_mean_score(runs: Sequence[SweepRun], metric: str) -> str:
    key, spec = f"valid_{metric}", get_format_spec(metric)
    if not (values := [run.metrics[key] for run in runs if key in run.metrics]):
        return ""
    deviation = f" ± {statistics.stdev(values):{spec}}" if len(values) > 1 else ""
    return f"{statistics.mean(values):{spec}}{deviation}"


def _plot_against_time(results: StudyResults, name: str) -> bool:
    """One line for each device. Returns False if fewer than two runs have a training time."""
    runs = [run for row in results.values() for run in row if "train" in run.processor_seconds]
    if len(runs) < 2:
        return False
    runs.sort(key=lambda run: run.processor_seconds["train"])
    minutes = [run.processor_seconds["train"] / 60 for run in runs]
    indices_by_device = group_indices(run.training.device for run in runs)
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    for axes, metric in zip(figure.subplots(1, 2), ("perplexity", "bleu"), strict=True):
        for device, indices in indices_by_device.items():
            scores = [runs[i].metrics[f"valid_{metric}"] for i in indices]
            axes.semilogx([minutes[i] for i in indices], scores, "o-", label=device)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.set_xticks([2**n for n in range(10) if min(minutes) / 2 < 2**n < max(minutes) * 2])
        axes.set(xlabel="Minutes of training, in processor time", ylabel=f"Validation {metric}")
        axes.grid(alpha=0.3)
    axes.legend()
    with atomic_write(RUNS_PATH.with_name(f"{name}.png")) as temporary_path:
        figure.savefig(temporary_path, format="png", dpi=110)
    return True


if __name__ == "__main__":
    with exit_on_user_error():
        main()
