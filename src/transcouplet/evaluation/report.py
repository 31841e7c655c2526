"""The Markdown report of a run, from its record."""

from collections.abc import Mapping

from transcouplet.evaluation.markdown import escape_markdown, format_table
from transcouplet.evaluation.metrics import get_format_spec, get_headline_metrics
from transcouplet.evaluation.record import (
    DataRecord,
    ModelRecord,
    RunRecord,
    ScoreRecord,
    VariantRecord,
)

SPLIT_NAMES = {"valid": "validation", "test": "test"}
SOURCE_DESCRIPTIONS = {
    "sample": "the bundled model-written sample",
    "public": "Bin Wang's public corpus",
    "own": "the user's own corpus",
}


def render_report(run: RunRecord, samples: dict[str, list[str]] | None = None) -> str:
    """`samples` holds columns of couplets. A published report has none: they are corpus text."""
    split = SPLIT_NAMES[run.split]
    parts = [f"# Results: the {escape_markdown(run.profile)} profile"]
    if run.data.source == "sample":
        parts.append("**This shows the pipeline working, and is no result.** The sample is tiny.")
    if any("init_from" in variant.plan.hashes for variant in run.variants.values()):
        parts.append(
            "**A fine-tuned model's scores are too good if its starting model was trained on these "
            "held-out pairs.** The bundled model was trained on nearly all of the public corpus."
        )
    parts += [
        f"## Scores on the {run.data.pairs[run.split]:,} {split} lines",
        format_score_table(run.score_rows),
        "Brackets hold 95% bootstrap intervals over the lines; they do not cover the seed. "
        + " ".join(f"{name}: `{text}`." for name, text in run.signatures.items()),
        "![Validation loss in training, and BLEU with its interval](figure.png)",
        "## Models",
        format_model_table(run),
        *map(escape_markdown, list_training_notes(run)),
        *_describe_locks(run),
        "## Data",
        *describe_data(run.data),
    ]
    if samples:
        parts += [
            f"## The first {split} lines",
            format_table(list(samples), zip(*samples.values(), strict=True)),
        ]
    return "\n\n".join(parts) + "\n"


def format_score(row: ScoreRecord, metric: str) -> str:
    if metric not in row.scores:
        return ""
    spec, interval = get_format_spec(metric), row.intervals.get(metric)
    suffix = f" ({interval[0]:{spec}}–{interval[1]:{spec}})" if interval else ""
    return f"{row.scores[metric]:{spec}}{suffix}"


def format_score_table(rows: Mapping[str, ScoreRecord]) -> str:
    """Every metric that any row has, the headline metrics first."""
    present = dict.fromkeys(metric for row in rows.values() for metric in row.scores)
    headline = [metric for metric in get_headline_metrics() if metric in present]
    metrics = list(dict.fromkeys([*headline, *present]))
    cells = ([name, *(format_score(row, m) for m in metrics)] for name, row in rows.items())
    return format_table(["", *metrics], cells)


def list_training_notes(run: RunRecord) -> list[str]:
    notes = []
    for name, model in run.models.items():
        training = model.training
        if model.stopped_early:
            notes.append(
                f"{name} stopped early, at step {training.steps:,} of {model.plan.budget.steps:,}: "
                f"its validation loss had not improved since step {training.best_step:,}."
            )
        if training.best_step == 0:
            notes.append(f"{name} keeps its starting weights: no step lowered the validation loss.")
    return notes


def _describe_locks(run: RunRecord) -> list[str]:
    links = [
        f"[{escape_markdown(name)}]({variant.lock})"
        for name, variant in run.variants.items()
        if variant.lock
    ]
    return [f"The lock and params of each run: {', '.join(links)}."] if links else []


def format_model_table(run: RunRecord) -> str:
    rows = {name: _describe_model(model) for name, model in run.models.items()}
    header = ["", *next(iter(rows.values()))]
    return format_table(header, ([name, *cells.values()] for name, cells in rows.items()))


def _describe_model(model: ModelRecord) -> dict[str, str]:
    training, encoder = model.training, model.plan.encoder
    decoding = ""
    if isinstance(model, VariantRecord):
        decoding = f"beam {model.decode.beam}; rules: {', '.join(model.decode.rules) or 'none'}"
    return {
        "Parameters": f"{training.parameters / 1e6:.1f}M",
        "Encoder": f"{encoder.name} ({encoder.sha256[:12]})" if encoder else "none",
        "Device": training.device,
        "Recipe": model.plan.budget.recipe,
        "Steps": f"{training.steps:,} ({training.passes:.1f} epochs)",
        "Validation loss": f"{training.valid_loss:.3f} at step {training.best_step:,}",
        "Decoding": decoding,
    }


def describe_splits(data: DataRecord) -> str:
    pairs = data.pairs
    return (
        f"From {data.rows:,} rows of {SOURCE_DESCRIPTIONS[data.source]}: {pairs['train']:,} pairs "
        f"for training, {pairs['valid']:,} for validation and {pairs['test']:,} for testing."
    )


def describe_data(data: DataRecord) -> list[str]:
    parts = [describe_splits(data)]
    if data.unpinned:
        paths = ", ".join(map(escape_markdown, data.unpinned))
        parts.append(f"These files of the mirror differ from the pinned ones: {paths}.")
    if damaged_count := data.rows_with_lost_characters:
        parts.append(
            f"In this copy of the corpus, {damaged_count:,} of these rows "
            f"({damaged_count / data.rows:.2%}) have lost a character (□). The models were trained "
            "on intact rows only."
        )
    parts += map(escape_markdown, data.notes)
    dropped = ((reason, f"{count:,}") for reason, count in data.dropped.items())
    parts.append(format_table(["Dropped", "Rows"], dropped))
    if not data.word_filter:
        parts.append("The word filter was off.")
    elif data.word_hits:
        hits = (f"{escape_markdown(word)} ({count:,})" for word, count in data.word_hits.items())
        parts.append(f"The most frequently matched listed words: {', '.join(hits)}.")
    if data.occasions:
        counts = data.occasions["train"].items()
        labels = ", ".join(f"{escape_markdown(label)} ({count:,})" for label, count in counts)
        parts.append(f"Training pairs by occasion, labelled by model-written lexicons: {labels}.")
    return parts
