"""Answer the held-out upper lines with one variant, and score the human lower lines."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from stages import export
from stages.paths import CORPUS, MODELS, PLANS, PREDICTIONS
from stages.runtime import read_params, run_stage
from stages.start import resolve_initial_model
from transcouplet.errors import InputError, translate_oom_error
from transcouplet.evaluation.endings import LINE_LENGTH, select_forced_endings
from transcouplet.evaluation.likelihood import compute_losses
from transcouplet.files import read_json, write_json, write_lines
from transcouplet.form.text import WILDCARD
from transcouplet.generation.requests import WriteRequest
from transcouplet.generation.writer import Answer, Writer
from transcouplet.hardware import configure_allocator
from transcouplet.inference.engine import has_graphs, load_engine
from transcouplet.inference.prompt import Prompt
from transcouplet.inference.scoring import score_characters
from transcouplet.messages import Message
from transcouplet.model.export import is_exportable
from transcouplet.model.metadata import load_metadata, read_decode_settings
from transcouplet.pairs import Couplet, load_pairs


@translate_oom_error(Message("inference.reduce_beam"))
def main(variant: str) -> None:
    configure_allocator()
    params = read_params()
    splits = {name: load_pairs(CORPUS / f"{name}.tsv") for name in params["evaluate"]["splits"]}
    results = predict_splits(ensure_exported(variant), splits)
    if read_json(PLANS / f"{variant}.train.json")["variant"]["network"] is None:
        initial = predict_splits(resolve_initial_model(params["init_from"]), splits)
        results = {name: results[name] | {"initial": initial[name]} for name in splits}
    write_json(PREDICTIONS / f"{variant}.json", results)
    write_lines(PREDICTIONS / f"{variant}.txt", results.get("test", {}).get("outputs", []))


def ensure_exported(variant: str) -> Path:
    """The variant's model directory. Runs `export` if needed, as when stages are run by hand."""
    directory = MODELS / variant
    lacks_graphs = is_exportable(load_metadata(directory)) and not has_graphs(directory)
    if lacks_graphs or read_decode_settings(directory) != read_json(
        PLANS / f"{variant}.decode.json"
    ):
        export.main(variant)
    return directory


def predict_splits(directory: Path, splits: dict[str, list[Couplet]]) -> dict[str, dict[str, Any]]:
    writer = Writer(directory)
    scorer = writer.decoder.engine
    if has_graphs(directory):  # perplexity is never measured in int8
        scorer = load_engine(directory, writer.metadata, "torch")
    known, results = set(writer.metadata.vocabulary.tokens), {}
    for name, pairs in splits.items():
        uppers, lowers = zip(*pairs, strict=True)
        logprobs = score_characters(scorer, [Prompt(upper) for upper in uppers], lowers)
        forced_requests = [
            WriteRequest(line=upper, pattern=character.rjust(LINE_LENGTH, WILDCARD))
            for upper, character in select_forced_endings(pairs)
        ]
        results[name] = {
            "outputs": predict_lines(writer, uppers),
            "losses": compute_losses([values.tolist() for values in logprobs], lowers, known),
            "forced_outputs": _list_first_answers(writer.answer(forced_requests)),
        }
    return results


def predict_lines(writer: Writer, uppers: Sequence[str]) -> list[str]:
    return _list_first_answers(tqdm(writer.write_batch(uppers), total=len(uppers), unit="line"))


def _list_first_answers(results: Iterable[list[Answer] | InputError]) -> list[str]:
    return ["" if isinstance(result, InputError) else result[0].text for result in results]


if __name__ == "__main__":
    run_stage(main)
