"""The bundled model's card, from the record of the run that trained it."""

from transcouplet.evaluation.markdown import escape_markdown, format_table
from transcouplet.evaluation.record import ModelRecord, RunRecord, VariantRecord
from transcouplet.evaluation.report import (
    describe_data,
    format_model_table,
    format_score_table,
    list_training_notes,
)
from transcouplet.evaluation.settings import flatten_settings

_VARIANT = "aligned"


def render_card(run: RunRecord) -> str:
    variant = run.variants[_VARIANT]
    run = run.model_copy(update={"variants": {_VARIANT: variant}})
    parts = [
        "# The bundled model",
        f"An `{_VARIANT}` TransCouplet model, with its layers quantized to 8 bits. Given either "
        "line of a Chinese couplet, it writes the other. It has no factual knowledge, and its "
        "output may be odd or untrue.",
        *_describe_conditions(variant),
        "## Training",
        _describe_training(run, variant),
        format_model_table(run),
        *map(escape_markdown, list_training_notes(run)),
        "## Data and licence",
        "Bin Wang collected the corpus from a couplet blog, and publishes it under the AGPL-3.0 "
        "(`wb14123/couplet-dataset`). The rights in the couplets themselves are unclear, and the "
        "package's MIT licence does not cover them. Zixuan Chen made the word list "
        "(`v-zich/couplet-clean-dataset`, MIT). The model can repeat a line that it was trained "
        "on: see `copied` below.",
        *describe_data(run.data),
        f"## Scores on the {run.data.pairs['test']:,} test lines",
        format_score_table(run.score_rows),
        "Brackets hold 95% bootstrap intervals over the lines. `perplexity` and `rare_perplexity` "
        "are those of the weights before quantization.",
        "## Resolved settings",
        _format_settings(run),
    ]
    return "\n\n".join(parts) + "\n"


def _describe_conditions(variant: VariantRecord) -> list[str]:
    network = variant.plan.variant["network"]
    conditions = network.get("conditions") if isinstance(network, dict) else None
    if not isinstance(conditions, list) or not conditions:
        return []
    return [f"It also accepts these conditions: {', '.join(f'`{c}`' for c in conditions)}."]


def _describe_training(run: RunRecord, variant: VariantRecord) -> str:
    sentences = [
        f"It was trained under the `{run.profile}` profile, with seed {variant.plan.seed}."
    ]
    if variant.teacher and variant.plan.budget.pretraining:
        sentences.append("It continues from the pretraining run below, which had no conditions.")
    elif variant.teacher:
        sentences.append("It was distilled from the teacher below, trained on the same pairs.")
    if any(model.plan.encoder for model in run.models.values()):
        sentences.append("The character embedding was initialized from the encoder's.")
    if variant.lock:
        sentences.append(
            f"The run's lock and params are in the repository, in "
            f"`docs/results/{run.profile}/{variant.lock}`."
        )
    return " ".join(sentences)


def _format_settings(run: RunRecord) -> str:
    columns = {name: _list_settings(model) for name, model in run.models.items()}
    keys = sorted({key for column in columns.values() for key in column})
    rows = ([key, *(column.get(key, "") for column in columns.values())] for key in keys)
    return format_table(["Setting", *columns], rows)


def _list_settings(model: ModelRecord) -> dict[str, str]:
    """The plan, the decoding settings, and the training facts that no other table shows."""
    settings = model.plan.model_dump(exclude_unset=True, exclude={"hashes", "encoder"})
    settings["training"] = model.training.model_extra
    if isinstance(model, VariantRecord):
        settings["decode"] = model.decode.model_dump()
    return flatten_settings(settings)
