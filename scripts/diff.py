"""Print the metrics and params that a branch changes, as Markdown. Fail if the lock is stale."""

from typing import Annotated

import typer

from scripts.changes import MetricChange, compute_paired_interval, compute_seed_deviation
from scripts.commands import run_command
from scripts.snapshots import Snapshot, get_metric_prefix
from scripts.staleness import find_stale_stages
from stages.runtime import exit_on_user_error
from transcouplet.errors import InputError
from transcouplet.evaluation.markdown import escape_markdown, format_table
from transcouplet.evaluation.metrics import get_format_spec, get_headline_metrics
from transcouplet.evaluation.report import SPLIT_NAMES, describe_splits

_HEADER = ["Variant", "Metric", "Base", "Head", "Change", "95% interval", "Seed SD", "Verdict"]
_LEGEND = (
    "The interval is a paired bootstrap over the lines. Seed SD is the standard deviation over "
    "runs that differ only in `seed` ({seed_counts}). A change is within noise if its interval "
    "includes zero, or if it is at most 2√2 SD."
)
_NO_INTERVAL = (
    "An interval is missing: it needs both sides' `scores.json` in the DVC cache, for the same "
    "lines. `scripts/compare.sh` reproduces both."
)
_NO_SEEDS = "Seed SD is missing: run `dvc exp run --temp -S seed=1` at either commit, then seed 2."


def main(
    base: Annotated[str, typer.Argument(help="The branch that this one will be merged into.")],
    results: Annotated[
        str | None, typer.Option(help="A commit with the merge base's results, reproduced here.")
    ] = None,
) -> None:
    with exit_on_user_error():
        merge_base = run_command("git", "merge-base", "--end-of-options", base, "HEAD").strip()
        print(render_diff(Snapshot(results or merge_base), Snapshot(None)))
        print(f"\nThe base is the merge base, {merge_base:.7}.")
        if stages := ", ".join(find_stale_stages()):
            print(f"\n**The committed lock is stale** for {escape_markdown(stages)}.")
            raise InputError("reports.stale_lock", stages=stages)


def render_diff(base: Snapshot, head: Snapshot) -> str:
    rows = [*base.metrics.values(), *head.metrics.values()]
    has_test_scores = (any(not key.startswith("valid_") for key in row) for row in rows)
    split = "test" if all(has_test_scores) else "valid"
    parts = [
        f"## Headline metrics, on the {SPLIT_NAMES[split]} set",
        *_format_headline(base, head, split),
        "## Params",
        _format_params(base, head),
        "## Data",
        *_describe_data(base, head),
        *_format_other_metrics(base, head, split),
    ]
    return "\n\n".join(parts)


def _format_headline(base: Snapshot, head: Snapshot, split: str) -> list[str]:
    seed_groups = [base.list_seed_runs(), head.list_seed_runs()]
    rows, changes, unchanged = [], [], []
    for variant in head.metrics | base.metrics:
        if base.metrics.get(variant) == head.metrics.get(variant):
            unchanged.append(variant)
            continue
        for metric in get_headline_metrics():
            key = get_metric_prefix(split) + metric
            before, after = (side.metrics.get(variant, {}).get(key) for side in (base, head))
            cells = [_format_number(value, get_format_spec(metric)) for value in (before, after)]
            if before is not None and after is not None:
                interval = compute_paired_interval(base, head, split, variant, metric)
                deviation = compute_seed_deviation(seed_groups, split, variant, metric)
                changes.append(MetricChange(metric, before, after, interval, deviation))
                rows.append([variant, metric, *cells, *_format_change(changes[-1])])
            elif any(cells):
                verdict = "new" if before is None else "removed"
                rows.append([variant, metric, *cells, "", "", "", verdict])
    if not rows:
        return ["No change."]
    parts = [format_table(_HEADER, rows)]
    if unchanged:
        parts.append(f"Unchanged: {escape_markdown(', '.join(unchanged))}.")
    seed_counts = "seeds: {} at the base, {} at the head".format(*map(len, seed_groups))
    parts.append(_LEGEND.format(seed_counts=seed_counts))
    if any(change.interval is None for change in changes):
        parts.append(_NO_INTERVAL)
    if any(change.seed_deviation is None for change in changes):
        parts.append(_NO_SEEDS)
    return parts


def _format_change(change: MetricChange) -> list[str]:
    spec = get_format_spec(change.metric)
    return [
        f"{change.difference:+{spec}}",
        " to ".join(f"{bound:+{spec}}" for bound in change.interval or ()),
        _format_number(change.seed_deviation, spec),
        change.verdict,
    ]


def _format_params(base: Snapshot, head: Snapshot) -> str:
    rows = [
        [key, base.params.get(key, ""), head.params.get(key, "")]
        for key in head.params | base.params
        if base.params.get(key) != head.params.get(key)
    ]
    return format_table(["Param", "Base", "Head"], rows) if rows else "No change."


def _describe_data(base: Snapshot, head: Snapshot) -> list[str]:
    def describe(side: Snapshot) -> str:
        profile = f"the {escape_markdown(side.params['profile'])} profile."
        return f"{profile} {describe_splits(side.run.data)}" if side.run else profile

    if base.corpus_outputs == head.corpus_outputs:
        parts = [f"Both sides ran on the same data, the head under {describe(head)}"]
    else:
        parts = [
            "**The two sides ran on different data.**",
            f"- Base: {describe(base)}\n- Head: {describe(head)}",
        ]
    if head.run and head.run.data.source == "sample":
        parts.append("The sample is tiny: it shows that a change has an effect, not its quality.")
    return parts


def _format_other_metrics(base: Snapshot, head: Snapshot, split: str) -> list[str]:
    headline = {get_metric_prefix(split) + metric for metric in get_headline_metrics()}
    rows = []
    for variant in head.metrics | base.metrics:
        old, new = base.metrics.get(variant, {}), head.metrics.get(variant, {})
        for key in new | old:
            if key not in headline and old.get(key) != new.get(key):
                spec = get_format_spec(key.removeprefix("valid_"))
                change = f"{new[key] - old[key]:+{spec}}" if key in old and key in new else ""
                values = (_format_number(side.get(key), spec) for side in (old, new))
                rows.append([variant, key, *values, change])
    if not rows:
        return []
    summary = f"<details><summary>{len(rows)} other changed metrics</summary>"
    return [summary, format_table(_HEADER[:5], rows), "</details>"]


def _format_number(value: float | None, spec: str) -> str:
    return "" if value is None else format(value, spec)


if __name__ == "__main__":
    typer.run(main)
