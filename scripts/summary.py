"""Print the last run's headline metrics, and the path of its report."""

from scripts.terminal import format_metrics, print_table
from stages.paths import REPORTS
from stages.runtime import exit_on_user_error
from transcouplet.errors import InputError
from transcouplet.evaluation.metrics import get_headline_metrics
from transcouplet.evaluation.record import RunRecord
from transcouplet.evaluation.report import SPLIT_NAMES, describe_splits, list_training_notes


def load_last_run() -> RunRecord:
    if not (path := REPORTS / "run.json").is_file():
        raise InputError("reports.no_run", path=str(path))
    return RunRecord.load(path)


def main() -> None:
    run, metrics = load_last_run(), get_headline_metrics()
    print(f"\nThe {run.profile} profile, scored on its {SPLIT_NAMES[run.split]} set.")
    print(describe_splits(run.data), end="\n\n")
    rows = ([name, *format_metrics(row.scores, metrics)] for name, row in run.score_rows.items())
    print_table(["", *metrics], rows)
    print("", *list_training_notes(run), f"Report: {REPORTS / 'report.md'}", sep="\n")


if __name__ == "__main__":
    with exit_on_user_error():
        main()
