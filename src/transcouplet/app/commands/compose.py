"""`transcouplet compose`."""

from typing import Annotated

from typer import Option

import transcouplet
from transcouplet.app.options import (
    BlocklistOption,
    CountOption,
    JsonOption,
    ModelOption,
    OccasionOption,
    ScriptOption,
    SeedOption,
    TonesOption,
)
from transcouplet.app.terminal import print_json, print_notes, print_stdout
from transcouplet.corpus.words import read_blocklist
from transcouplet.generation.composition_requests import ComposeRequest
from transcouplet.messages import Message


def run_compose(
    occasion: OccasionOption = None,
    topics: Annotated[list[str] | None, Option("--topic", metavar="WORD")] = None,
    names: Annotated[list[str] | None, Option("--name", metavar="NAME")] = None,
    heads: Annotated[str | None, Option("--heads", metavar="CHARACTERS")] = None,
    length: Annotated[str, Option("--length", metavar="N[,N...]")] = "7",
    year: Annotated[int | None, Option("--year", metavar="YEAR")] = None,
    age: Annotated[int | None, Option("--age", metavar="AGE")] = None,
    gender: Annotated[str | None, Option("--gender", metavar="male|female")] = None,
    n: CountOption = 1,
    seed: SeedOption = None,
    tones: TonesOption = "either",
    script: ScriptOption = "auto",
    blocklist_path: BlocklistOption = None,
    model_directory: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    request = ComposeRequest.parse(
        {
            "occasion": occasion,
            "topics": topics or (),
            "names": names or (),
            "heads": heads,
            "length": length,
            "year": year,
            "age": age,
            "gender": gender,
            "n": n,
            "seed": seed,
            "tones": tones,
            "script": script,
            "blocklist": read_blocklist(blocklist_path) if blocklist_path else (),
        }
    )
    couplets = transcouplet.Writer(model_directory).compose(**dict(request))
    if as_json:
        print_json({"couplets": couplets})
    else:
        for row, couplet in enumerate(couplets, 1):
            print_stdout(f"{couplet.upper}\t{couplet.lower}\t{couplet.scroll}")
            notes = list(couplet.notes)
            if couplet.placement:
                notes.insert(0, Message("app.placement", placement=couplet.placement))
            print_notes(notes, row if n > 1 else None)
    if len(couplets) < n:
        print_notes([Message("app.too_few_answers", answer_count=len(couplets), n=n)])
