"""Answering lines: requests to constraints, and the decoder's solutions to checked answers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from transcouplet.errors import InputError
from transcouplet.form.checker import Verdict, check_normalized
from transcouplet.form.script import fold_script, resolve_script
from transcouplet.generation.blocklists import get_blocklist
from transcouplet.generation.inclusion import list_placements
from transcouplet.generation.propriety import SPRING_FESTIVAL, get_answer_rules
from transcouplet.generation.requests import WriteRequest
from transcouplet.inference.answers import Solution
from transcouplet.inference.constraints import Constraints, build_constraints
from transcouplet.inference.decoder import Decoder
from transcouplet.inference.encoding import validate_prompt
from transcouplet.inference.params import DecodeParams
from transcouplet.inference.prompt import Prompt
from transcouplet.messages import Message

_PLACEMENT_BEAM = 4  # for each of several placements of the `include` words


@dataclass(frozen=True)
class Answer:
    """A written line.

    `logprob` is the model's log p(answer | given), in nats. `score` ranks the answers: it adds the
    reverse log-probability, and subtracts penalties for tone warnings and stock phrases. `check`
    is the checker's verdict on the whole couplet. An answer that fails it has a note.
    """

    text: str
    score: float
    logprob: float
    check: Verdict
    notes: list[str]


def answer_requests(
    decoder: Decoder, params: DecodeParams, requests: Sequence[WriteRequest]
) -> list[list[Answer] | InputError]:
    """Each request's answers, or its error, from one batch."""
    results: dict[int, list[Answer] | InputError] = {}
    alternatives: dict[int, list[Constraints]] = {}
    for index, request in enumerate(requests):
        try:
            alternatives[index] = _build_alternatives(decoder, params, request.normalize())
        except InputError as error:
            results[index] = error
    decoded = decoder.decode_alternatives(list(alternatives.values()))
    for index, solutions in zip(alternatives, decoded, strict=True):
        answers = [_build_answer(requests[index], solution) for solution in solutions]
        results[index] = answers or InputError("inference.no_answer")
    return [results[index] for index in range(len(requests))]


def _build_alternatives(
    decoder: Decoder, params: DecodeParams, request: WriteRequest
) -> list[Constraints]:
    """The request's constraints: one for each placement of its `include` words."""
    prompt = Prompt(request.line, request.upper, request.pattern or "", occasion=request.occasion)
    validate_prompt(prompt, decoder.metadata)
    enforces_words = "words" in params.rules
    propriety = (
        get_answer_rules(fold_script(request.line), request.occasion) if enforces_words else None
    )
    if propriety and propriety.keywords:
        steered = prompt._replace(keywords=propriety.keywords, occasion=SPRING_FESTIVAL)
        with suppress(InputError):  # not requested, so a model without these conditions omits them
            validate_prompt(steered, decoder.metadata)
            prompt = steered
    words = request.blocklist + (propriety.excluded_words if propriety else ())
    build = partial(
        build_constraints,
        blocklist=get_blocklist(words, enforces_words),
        validator=propriety.find_violations if propriety else None,
        tones=request.tones,
        n=request.n,
        temperature=request.temperature,
        seed=request.seed,
        script=resolve_script(request.script, request.line),
    )
    constraints = build(prompt, params)
    if not request.include:
        return [constraints]
    patterns = list_placements(constraints, request.include)
    if len(patterns) > 1:
        params = params.model_copy(update={"beam": min(params.beam, _PLACEMENT_BEAM)})
    return [build(prompt._replace(forced=pattern), params) for pattern in patterns]


def _build_answer(request: WriteRequest, solution: Solution) -> Answer:
    candidate, constraints = solution
    text, source = constraints.restore_script(candidate.text), constraints.original_source
    upper, lower = (text, source) if request.upper else (source, text)
    verdict = check_normalized(upper, lower, request.tones)
    notes = _list_notes(constraints, candidate.text, text)
    if not verdict.ok and not notes:  # the model's settings may disable a rule
        errors = (finding for finding in verdict.findings if finding.level == "error")
        notes = list(dict.fromkeys(finding.message for finding in errors))
    return Answer(text, candidate.score, candidate.logprob, verdict, notes)


def _list_notes(constraints: Constraints, simplified: str, text: str) -> list[str]:
    """Notes on the source's ending, and on the rules that forced characters override."""
    tones, forced = constraints.tones, constraints.original_forced
    notes: list[str] = []
    if not tones.has_valid_source:
        notes.append(
            Message("inference.source_is_upper" if tones.upper else "inference.source_is_lower")
        )
    for span in constraints.blocklist.find_spans(simplified) if forced else ():
        notes.append(Message("inference.forced_blocked_word", word=text[span.start : span.stop]))
    if tones.ending_index in forced and not tones.has_valid_ending(text):
        notes.append(Message("inference.forced_ending", character=forced[tones.ending_index]))
    return notes
