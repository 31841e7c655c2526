"""Train the model that a variant is distilled or continued from, if there is one."""

import shutil

from stages.paths import PLANS, TEACHERS
from stages.runtime import run_stage
from transcouplet.files import read_json, write_json


def main(variant: str) -> None:
    plan_path, output_directory = PLANS / f"{variant}.teacher.json", TEACHERS / variant
    if read_json(plan_path):
        from stages.train import train_model  # torch takes seconds to import

        train_model(plan_path, output_directory, output_directory / "curve.json")
    else:
        shutil.rmtree(output_directory, ignore_errors=True)
        write_json(output_directory / "curve.json", [])


if __name__ == "__main__":
    run_stage(main)
