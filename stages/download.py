"""Fetch the corpus, the word list, the font and the authors' predictions."""

import shutil

from stages.paths import DOWNLOADS, INPUTS, RAW, SAMPLE
from stages.runtime import read_params, resolve_user_path, run_stage
from transcouplet.corpus.download import PinnedFile, fetch_files
from transcouplet.corpus.reading import list_corpus_files
from transcouplet.corpus.words import BUNDLED_WORDS
from transcouplet.files import copy_file, read_json, write_json


def main() -> None:
    params, source = read_params(), read_json(INPUTS / "corpus.json")["source"]
    shutil.rmtree(RAW, ignore_errors=True)  # as DVC does, so that no earlier corpus remains
    unpinned: list[str] = []
    if source == "public":
        needs_font = read_json(INPUTS / "font.json")
        sources = {
            key: PinnedFile.parse(pin)
            for key, pin in params["download"].items()
            if needs_font or not key.startswith("fonts/")
        }
        mirror = resolve_user_path(params["mirror"]) if params["mirror"] else None
        unpinned = fetch_files(sources, RAW, mirror, resolve_user_path(str(DOWNLOADS)))
    else:
        is_custom_corpus = source == "own"
        for path in list_corpus_files(
            resolve_user_path(params["corpus"]) if is_custom_corpus else SAMPLE / "couplets.tsv"
        ):
            copy_file(path, RAW / "own" / path.name)
        copy_file(
            BUNDLED_WORDS if is_custom_corpus else SAMPLE / "badwords.txt",
            RAW / "couplet/badwords.txt",
        )
    write_json(RAW / "source.json", {"source": source, "unpinned": unpinned})


if __name__ == "__main__":
    run_stage(main)
