"""Collect the resolved params, hashes and scores into `run.json`, and render the report."""

from pathlib import Path

from stages.paths import CORPUS, CURVES, FEATURES, MODELS, PLANS, PREDICTIONS, REPORTS, TEACHERS
from stages.runtime import read_params, run_stage
from transcouplet.evaluation.figure import draw_figure
from transcouplet.evaluation.record import (
    DataRecord,
    EvaluationRecord,
    ModelRecord,
    RunRecord,
    VariantRecord,
    VariantScores,
)
from transcouplet.evaluation.report import render_report
from transcouplet.files import compute_sha256, read_json, write_text
from transcouplet.pairs import load_pairs

_SAMPLE_COUNT = 12


def main() -> None:
    evaluation = EvaluationRecord.load(REPORTS / "scores.json")
    record = RunRecord(
        profile=read_params()["profile"],
        split=evaluation.split,
        signatures=evaluation.signatures,
        variants={name: _load_variant(name, row) for name, row in evaluation.variants.items()},
        references=evaluation.references,
        data=load_data_record(read_json(FEATURES / "conditions/occasion_counts.json")),
    )
    record.save(REPORTS / "run.json")
    draw_figure(record, CURVES, REPORTS / "figure.png")
    write_text(REPORTS / "report.md", render_report(record, _load_samples(record)))


def load_data_record(occasions: dict[str, dict[str, int]]) -> DataRecord:
    hashes = {
        split: compute_sha256(CORPUS / f"{split}.tsv") for split in ("train", "valid", "test")
    }
    return DataRecord(**read_json(CORPUS / "summary.json"), occasions=occasions, sha256=hashes)


def compute_output_hashes(variant: str) -> dict[str, str]:
    return {
        "weights": compute_sha256(MODELS / variant / "weights.safetensors"),
        "curve": compute_sha256(CURVES / f"{variant}.json"),
        "predictions": compute_sha256(PREDICTIONS / f"{variant}.txt"),
    }


def _load_variant(name: str, row: VariantScores) -> VariantRecord:
    model = _load_model(PLANS / f"{name}.train.json", MODELS / name)
    fields = row.model_dump(exclude_unset=True) | dict(model)
    if read_json(teacher_plan_path := PLANS / f"{name}.teacher.json"):
        fields["teacher"] = _load_model(teacher_plan_path, TEACHERS / name)
    decode = read_json(PLANS / f"{name}.decode.json")
    return VariantRecord(**fields, decode=decode, sha256=compute_output_hashes(name))


def _load_model(plan_path: Path, model_directory: Path) -> ModelRecord:
    plan = read_json(plan_path)
    # Reports get published, so they must not hold the user's absolute paths.
    if (encoder := plan["encoder"]) and Path(encoder["name"]).is_absolute():
        encoder["name"] = Path(encoder["name"]).name
    return ModelRecord(plan=plan, training=read_json(model_directory / "model.json")["training"])


def _load_samples(record: RunRecord) -> dict[str, list[str]]:
    pairs = load_pairs(CORPUS / f"{record.split}.tsv")[:_SAMPLE_COUNT]
    samples = {"Source": [upper for upper, _ in pairs], "Corpus": [lower for _, lower in pairs]}
    for name in record.variants:
        predictions = read_json(PREDICTIONS / f"{name}.json")
        samples[name] = predictions[record.split]["outputs"][:_SAMPLE_COUNT]
    return samples


if __name__ == "__main__":
    run_stage(main)
