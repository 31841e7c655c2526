"""Score each variant in `run`, and the reference rows."""

from collections.abc import Sequence

from stages.paths import CORPUS, PREDICTIONS, RAW, REPORTS
from stages.runtime import read_params, run_stage
from transcouplet.corpus.public import read_answers
from transcouplet.evaluation.baseline import predict_most_frequent_partners
from transcouplet.evaluation.metrics import Scorer, get_signatures
from transcouplet.evaluation.params import EvaluateParams, HeldOutSplit
from transcouplet.evaluation.record import EvaluationRecord, ScoreRecord, VariantScores
from transcouplet.evaluation.scoring import (
    compute_headline_replicates,
    score_human_lines,
    summarize_results,
)
from transcouplet.files import compute_sha256, read_json, write_json
from transcouplet.pairs import Couplet, load_pairs


def main() -> None:
    params = read_params()
    config = EvaluateParams.parse(params["evaluate"])
    train = load_pairs(CORPUS / "train.tsv")
    scorer = Scorer(load_pairs(CORPUS / "unfiltered.tsv"), train)
    held_out = {split: load_pairs(CORPUS / f"{split}.tsv") for split in config.splits}
    reported_split: HeldOutSplit = "test" if "test" in held_out else "valid"
    pairs = held_out[reported_split]

    metrics, variants, replicates = {}, {}, {}
    for name in params["run"]:
        predictions = read_json(PREDICTIONS / f"{name}.json")
        initial = {split: predictions[split].pop("initial", None) for split in held_out}
        results = {
            split: scorer.compute_metrics(held_out[split], **predictions[split])
            for split in held_out
        }
        valid = {f"valid_{metric}": value for metric, value in results["valid"].values.items()}
        metrics[name] = (results["test"].values if "test" in results else {}) | valid
        replicates[name] = compute_headline_replicates(results[reported_split], config.resamples)
        fields = dict(summarize_results(results[reported_split], config.resamples))
        if initial[reported_split]:
            initial_results = scorer.compute_metrics(pairs, **initial[reported_split])
            fields["initial"] = summarize_results(initial_results, config.resamples)
        variants[name] = VariantScores(**fields)

    write_json(REPORTS / "metrics.json", metrics)
    EvaluationRecord(
        split=reported_split,
        signatures=get_signatures(),
        variants=variants,
        references=score_references(scorer, train, pairs, reported_split, config.resamples),
        split_sha256=compute_sha256(CORPUS / f"{reported_split}.tsv"),
        replicates=replicates,
    ).save(REPORTS / "scores.json")


def score_references(
    scorer: Scorer,
    train: Sequence[Couplet],
    pairs: Sequence[Couplet],
    split: HeldOutSplit,
    resamples: int,
) -> dict[str, ScoreRecord]:
    """The authors' outputs (of the public test set only), the baseline and the human lines."""
    paths = sorted(RAW.glob("paper/predictions/*.txt")) if split == "test" else []
    outputs = {f"authors' {path.stem}": read_answers(path, len(pairs)) for path in paths}
    uppers = [upper for upper, _ in pairs]
    outputs["commonest partner"] = predict_most_frequent_partners(train, uppers)
    rows = {
        name: summarize_results(scorer.compute_metrics(pairs, lines), resamples)
        for name, lines in outputs.items()
    }
    return rows | {"human lines": score_human_lines(scorer, pairs, resamples)}


if __name__ == "__main__":
    run_stage(main)
