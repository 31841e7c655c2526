"""Usage: python -m benchmarks MIRROR"""

import json
import platform
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import composing, decoding, interfaces, pipeline, serving
from stages.paths import REPORTS
from stages.runtime import run_stage
from transcouplet.corpus.public import read_outputs
from transcouplet.files import write_json
from transcouplet.hardware import configure_allocator, describe_device, select_device

_LIBRARIES = ("ctranslate2", "numpy", "onnxruntime", "torch")


def main(mirror: str) -> None:
    configure_allocator()
    lines = read_outputs(Path(mirror, "couplet/test/in.txt"))
    versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    report = {"device": describe_device(select_device()), "versions": versions}
    with TemporaryDirectory() as directory:
        for measure in (
            partial(decoding.measure, lines, Path(directory)),
            partial(interfaces.measure, lines, Path(directory)),
            partial(serving.measure, lines),
            partial(composing.measure, lines),
            partial(pipeline.measure, Path(mirror), Path(directory)),
        ):
            report |= {name: round(value, 3) for name, value in measure().items()}
            write_json(REPORTS / "bench.json", report)  # kept if a later benchmark fails
    json.dump(report, sys.stdout, indent=2)


if __name__ == "__main__":
    run_stage(main)
