"""Print one row per experiment and variant. Arguments are passed on to `dvc exp show`."""

import json
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from scripts.commands import run_command
from scripts.snapshots import METRICS_PATH, Metrics
from scripts.terminal import format_metrics, print_table
from stages.runtime import exit_on_user_error
from transcouplet.evaluation.metrics import get_headline_metrics
from transcouplet.evaluation.settings import flatten_settings


class Experiment(NamedTuple):
    name: str
    params: dict[str, str]  # flattened
    metrics: Metrics


def main(*options: str) -> None:
    workspace, *commits = json.loads(run_command("dvc", "exp", "show", "--json", *options))
    experiments = [experiment for commit in commits for experiment in _list_experiments(commit)]
    current = _parse_experiment(workspace, "workspace")
    if all(current[1:] != experiment[1:] for experiment in experiments):
        experiments.append(current)  # it holds results that no commit or experiment has
    baseline, metrics = experiments[0], get_headline_metrics()
    rows = [
        [
            experiment.name,
            variant,
            *format_metrics(values, metrics, prefix="valid_"),
            _format_changed_params(baseline.params, experiment.params),
        ]
        for experiment in experiments
        for variant, values in (experiment.metrics or {"": {}}).items()
    ]
    print("Scores on the validation set.\n")
    print_table(["Experiment", "Variant", *metrics, f"Params changed from {baseline.name}"], rows)


def _list_experiments(commit: dict[str, Any]) -> Iterator[Experiment]:
    yield _parse_experiment(commit, commit["name"] or commit["rev"][:7])
    for entry in commit["experiments"] or ():
        revision, name = entry["revs"][0], entry["name"] or entry["revs"][0]["rev"][:7]
        state = (entry["executor"] or {}).get("state", "success")
        if state == "success":
            yield _parse_experiment(revision, name)
        else:  # until it succeeds, its metrics file is the one that it inherited
            yield _parse_experiment(revision, f"{name} ({state})")._replace(metrics={})


def _parse_experiment(revision: dict[str, Any], name: str) -> Experiment:
    def get_file(kind: str, path: str) -> Any:
        return (revision["data"] or {}).get(kind, {}).get(path, {}).get("data", {})

    params = flatten_settings(get_file("params", "params.yaml"))
    return Experiment(name, params, get_file("metrics", METRICS_PATH))


def _format_changed_params(baseline: dict[str, str], params: dict[str, str]) -> str:
    """`run` is left out, since the rows show it."""
    keys = (key for key in params | baseline if params.get(key) != baseline.get(key))
    return "\n".join(f"{key}={params.get(key, '')}" for key in keys if key != "run")


if __name__ == "__main__":
    with exit_on_user_error():
        main(*sys.argv[1:])
