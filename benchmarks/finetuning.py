"""Does fine-tuning on a few hundred themed couplets shift the bundled model's style?

Usage: python -m benchmarks.finetuning MIRROR

The bundled model has seen the public training set, so every pair that is scored here comes from the
public validation or test set.
"""

import json
import math
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.project import UP_TO_TRAINING, make_project, run_stages
from stages.paths import CORPUS, MODELS
from transcouplet import Writer
from transcouplet.corpus.filtering import hash_to_unit_interval
from transcouplet.inference.prompt import Prompt
from transcouplet.model.bundled import BUNDLED_MODEL
from transcouplet.pairs import Couplet, load_pairs, save_pairs

_THEME = set("佛禅僧寺菩")  # Buddhist temples
_TRAINING_PAIR_COUNT = 500


def _select_themed(pairs: list[Couplet]) -> list[Couplet]:
    return [pair for pair in pairs if _THEME & set("".join(pair))]


def _evaluate_model(model: Path, themed: list[Couplet], neutral: list[str]) -> dict[str, float]:
    uppers, lowers = zip(*themed, strict=True)
    logprobs = Writer(model, engine="torch").decoder.score(list(map(Prompt, uppers)), lowers)
    answers = [candidates[0].text for candidates in Writer(model).write_batch(neutral)]
    return {
        "themed_perplexity": math.exp(-sum(logprobs) / sum(map(len, lowers))),
        "themed_answers_to_neutral_lines": sum(bool(_THEME & set(answer)) for answer in answers)
        / len(answers),
    }


def main(mirror: str) -> None:
    with TemporaryDirectory() as temporary_directory:
        public = make_project(
            Path(temporary_directory, "public"), Path(mirror), profile="full", run=["aligned"]
        )
        run_stages(public, "inputs download filter")
        train, valid, test = (
            load_pairs(public / CORPUS / f"{split}.tsv") for split in ("train", "valid", "test")
        )
        # The filter validates on hash values under 0.1, so only unseen pairs may have those.
        custom_pairs = [
            pair for pair in _select_themed(train) if hash_to_unit_interval(pair) >= 0.1
        ][:_TRAINING_PAIR_COUNT] + _select_themed(valid)
        save_pairs(corpus := Path(temporary_directory, "own.tsv"), custom_pairs)
        project = make_project(
            Path(temporary_directory, "own"), Path(mirror), corpus=str(corpus), run=["finetuned"]
        )
        measurements = run_stages(project, f"{UP_TO_TRAINING} train@finetuned")

        themed = _select_themed(test)
        neutral = [upper for upper, _ in test if not _THEME & set(upper)][:1000]
        report = {
            "training_pairs": len(load_pairs(project / CORPUS / "train.tsv")),
            "themed_test_pairs": len(themed),
            "seconds": sum(seconds for seconds, _ in measurements.values()),
            "bundled": _evaluate_model(BUNDLED_MODEL, themed, neutral),
            "finetuned": _evaluate_model(project / MODELS / "finetuned", themed, neutral),
        }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
