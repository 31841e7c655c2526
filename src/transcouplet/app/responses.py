"""The JSON results, which `--json` and the server share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from transcouplet.form.checker import AnnotatedLine, Finding, Verdict
from transcouplet.form.tones import ToneSystem

if TYPE_CHECKING:
    from transcouplet import Answer


@dataclass(frozen=True)
class AnswerResponse:
    """One answer. `given` is the given line, normalized, with its tones under the same `system`."""

    text: str
    score: float
    logprob: float
    pinyin: list[str]
    tones: list[str]
    findings: list[Finding]
    notes: list[str]
    ok: bool
    system: ToneSystem | None
    given: AnnotatedLine


@dataclass(frozen=True)
class WriteResponse:
    """A line as it was sent, and its answers, best first."""

    line: str
    answers: list[AnswerResponse]


def needs_repair(verdict: Verdict) -> bool:
    return any(finding.level != "note" for finding in verdict.findings)


def build_write_response(line: str, answers: "list[Answer]", *, upper: bool) -> WriteResponse:
    return WriteResponse(line, [_build_answer_response(answer, upper) for answer in answers])


def _build_answer_response(answer: "Answer", upper: bool) -> AnswerResponse:
    verdict = answer.check
    target, source = (verdict.upper, verdict.lower) if upper else (verdict.lower, verdict.upper)
    return AnswerResponse(
        text=answer.text,
        score=answer.score,
        logprob=answer.logprob,
        pinyin=target.pinyin,
        tones=target.tones,
        findings=verdict.findings,
        notes=answer.notes,
        ok=verdict.ok,
        system=verdict.system,
        given=source,
    )
