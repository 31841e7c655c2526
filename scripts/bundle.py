"""Put the run's aligned model in the package, in int8, if it meets the size and quality limits."""

import math
from pathlib import Path
from tempfile import TemporaryDirectory

from stages.paths import CORPUS
from stages.predict import ensure_exported
from transcouplet.errors import InputError
from transcouplet.evaluation.card import render_card
from transcouplet.evaluation.record import RunRecord
from transcouplet.features.line_filter import LINE_FILTER_FILE
from transcouplet.files import copy_file, write_text
from transcouplet.inference.prompt import Prompt
from transcouplet.inference.scoring import score_lines
from transcouplet.inference.torch_engine import TorchEngine
from transcouplet.model.bundled import DECODE_FILE, EXPORT_DIRECTORY
from transcouplet.model.export import export_model
from transcouplet.model.serialization import Model
from transcouplet.pairs import load_pairs

MAX_BYTES = 32_000_000
MAX_PERPLEXITY_INCREASE = 0.01  # relative, on the validation set


def bundle(record: RunRecord, target: Path) -> None:
    source = ensure_exported("aligned")
    with TemporaryDirectory() as temporary_directory:
        Model.load(source).save(directory := Path(temporary_directory), int8=True)
        for name in LINE_FILTER_FILE, f"{EXPORT_DIRECTORY}/{DECODE_FILE}":
            if (source / name).is_file():
                copy_file(source / name, directory / name)
        write_text(directory / "README.md", render_card(record))
        increase = _compute_perplexity(directory) / _compute_perplexity(source) - 1
        if increase > MAX_PERPLEXITY_INCREASE:
            raise InputError(
                "inference.bundle_degraded", increase=increase, limit=MAX_PERPLEXITY_INCREASE
            )
        export_model(directory)
        paths = [path for path in directory.rglob("*") if path.is_file()]
        if (size := sum(path.stat().st_size for path in paths)) > MAX_BYTES:
            raise InputError("inference.bundle_too_large", size=size / 1e6, limit=MAX_BYTES / 1e6)
        for path in paths:
            copy_file(path, target / path.relative_to(directory))
    print(f"Bundled {size / 1e6:.1f} MB. Quantization changes the perplexity by {increase:+.2%}.")


def _compute_perplexity(directory: Path) -> float:
    uppers, lowers = zip(*load_pairs(CORPUS / "valid.tsv"), strict=True)
    logprobs = score_lines(TorchEngine(Model.load(directory)), list(map(Prompt, uppers)), lowers)
    return math.exp(-logprobs.sum() / sum(map(len, lowers)))
