"""Usage: python -m benchmarks.scale MIRROR

Filtering and id features on as many synthetic pairs as the corpus has, and on ten multiple as many.
"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.project import make_project, run_stages
from stages.runtime import run_stage
from transcouplet.corpus.public import read_public_split
from transcouplet.pairs import Couplet, save_pairs


def generate_pairs(public_pairs: list[Couplet], multiple: int) -> Iterator[Couplet]:
    """Each public pair with its last three characters from another, so that nearly all differ."""
    generator = random.Random(0)
    for _ in range(multiple):
        for pair in public_pairs:
            other = generator.choice(public_pairs)
            yield pair[0][:-3] + other[0][-3:], pair[1][:-3] + other[1][-3:]


def main(mirror: str) -> None:
    public_pairs, results = read_public_split(Path(mirror, "couplet/train")), {}
    for multiple in 1, 10:
        with TemporaryDirectory() as temporary_directory:
            save_pairs(
                corpus := Path(temporary_directory, "corpus.tsv"),
                generate_pairs(public_pairs, multiple),
            )
            changes = {"corpus": str(corpus), "run": ["aligned"]}
            project = make_project(Path(temporary_directory, "project"), Path(mirror), **changes)
            measurements = run_stages(project, "inputs download filter ids")
        for stage in "filter", "ids":
            seconds, gigabytes = measurements[stage]
            results[f"{stage}_{multiple}x"] = {
                "seconds": round(seconds, 1),
                "gb": round(gigabytes, 2),
            }
    json.dump(results, sys.stdout, indent=2)


if __name__ == "__main__":
    run_stage(main)
