"""Add a trained variant's decoding settings and, unless it runs BERT, its ONNX graphs."""

import shutil

from stages.paths import MODELS, PLANS
from stages.runtime import run_stage
from transcouplet.files import copy_file
from transcouplet.model.bundled import DECODE_FILE, EXPORT_DIRECTORY
from transcouplet.model.export import export_model, is_exportable
from transcouplet.model.metadata import load_metadata


def main(variant: str) -> None:
    directory = MODELS / variant
    metadata = load_metadata(directory)
    shutil.rmtree(directory / EXPORT_DIRECTORY, ignore_errors=True)
    copy_file(PLANS / f"{variant}.decode.json", directory / EXPORT_DIRECTORY / DECODE_FILE)
    if is_exportable(metadata):
        export_model(directory)


if __name__ == "__main__":
    run_stage(main)
