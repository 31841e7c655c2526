"""Merge the loss curves of the variants in `run` into one plot for `dvc plots`."""

from stages.paths import CURVES, REPORTS
from stages.runtime import read_params, run_stage
from transcouplet.files import read_json, write_json

_FIELDS = ("step", "train_loss", "valid_loss")  # DVC needs the same keys in every point


def main() -> None:
    points = [
        {"variant": variant} | {field: point.get(field) for field in _FIELDS}
        for variant in read_params()["run"]
        for point in read_json(CURVES / f"{variant}.json")
    ]
    write_json(REPORTS / "losses.json", points)


if __name__ == "__main__":
    run_stage(main)
