"""Validate the params, and record the inputs that DVC cannot track. Always runs."""

from collections.abc import Sequence
from pathlib import Path

from stages.params import Params
from stages.paths import INPUTS, VERSIONS
from stages.runtime import read_params, resolve_user_path, run_stage
from stages.start import resolve_initial_model
from stages.versions import LIBRARIES, get_version
from transcouplet.corpus.reading import list_corpus_files
from transcouplet.errors import InputError
from transcouplet.features.encoder import PinnedEncoder
from transcouplet.files import compute_fingerprint, write_json
from transcouplet.model.bundled import MODEL_FILES


def main() -> None:
    params = Params.parse(read_params())
    _record_downloads(params)
    _record_encoder(params)
    _record_initial_model(params)
    for consumer, libraries in LIBRARIES.items():
        versions = {library: get_version(library) for library in libraries}
        write_json(VERSIONS / f"{consumer}.json", versions)


def _record_downloads(params: Params) -> None:
    """Write the corpus's source and hash, and whether the font is needed."""
    # The model in `init_from` may read glyphs.
    needs_font = "glyph" in params.list_features() or params.uses_initial_model()
    write_json(INPUTS / "font.json", needs_font)
    source = "own" if params.corpus else params.profiles[params.profile].data.source
    files: list[Path] = []
    if params.corpus:
        files = list(list_corpus_files(resolve_user_path(params.corpus)))
    elif params.mirror and source == "public":
        keys = [key for key in params.download if needs_font or not key.startswith("fonts/")]
        files = [resolve_user_path(params.mirror) / key for key in keys]
    sha256 = _hash_files("corpus" if params.corpus else "mirror", files)
    write_json(INPUTS / "corpus.json", {"source": source, "sha256": sha256})


def _record_encoder(params: Params) -> None:
    """Write the encoder's hash for each feature that `run` uses, and null for the others."""
    encoder_features = {"bert", "bert_table"}
    used = encoder_features & params.list_features()
    encoder = PinnedEncoder.identify(params.resolve_encoder()).model_dump() if used else None
    for feature in sorted(encoder_features):
        write_json(INPUTS / f"{feature}.json", encoder if feature in used else None)


def _record_initial_model(params: Params) -> None:
    files = []
    if params.uses_initial_model():
        files = [resolve_initial_model(params.init_from) / name for name in MODEL_FILES]
    write_json(INPUTS / "init.json", _hash_files("init_from", files))


def _hash_files(parameter: str, paths: Sequence[Path]) -> str:
    for path in paths:
        if not path.is_file():
            raise InputError("pipeline.missing_file", parameter=parameter, path=str(path))
    return compute_fingerprint(paths)


if __name__ == "__main__":
    run_stage(main)
