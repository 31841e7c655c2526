"""`transcouplet scroll`."""

import transcouplet
from transcouplet.app.options import (
    CountOption,
    JsonOption,
    LowerArgument,
    ModelOption,
    OccasionOption,
    ScriptOption,
    UpperArgument,
)
from transcouplet.app.terminal import print_json, print_stdout
from transcouplet.generation.composition_requests import ScrollRequest


def run_scroll(
    upper: UpperArgument,
    lower: LowerArgument,
    n: CountOption = 5,
    occasion: OccasionOption = None,
    script: ScriptOption = "auto",
    model_directory: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    request = ScrollRequest.parse(
        {"upper": upper, "lower": lower, "n": n, "occasion": occasion, "script": script}
    )
    scrolls = transcouplet.Writer(model_directory).scroll(**dict(request))
    if as_json:
        print_json({"scrolls": scrolls})
    else:
        print_stdout(*scrolls)
