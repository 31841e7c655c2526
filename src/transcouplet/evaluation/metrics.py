"""Every metric. Registering one here puts it in `metrics.json`, the report and the diff."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Literal

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from transcouplet.evaluation.bigrams import BigramModel
from transcouplet.evaluation.bleu import compute_bleu_metrics
from transcouplet.evaluation.bootstrap import AdditiveMetric, build_mean_metric, build_ratio_metric
from transcouplet.evaluation.endings import select_forced_endings
from transcouplet.features.tagging import tag_characters
from transcouplet.form import rules
from transcouplet.form.tones import TONE_SYSTEMS, ToneSystem
from transcouplet.pairs import Couplet
from transcouplet.symbols import PUNCTUATION

FREQUENT_CHARACTER_COUNT = 3000
ENDING_LENGTH = 3
Losses = Sequence[Sequence[float]]  # [line_count, length], in nats


@dataclass(frozen=True)
class MetricResults:
    values: dict[str, float]
    additive: dict[str, AdditiveMetric]  # the metrics that the bootstrap can resample


class Scorer:
    """`background` fits the bigram model, and `train` is the evaluated model's training set."""

    def __init__(self, background: Sequence[Couplet], train: Sequence[Couplet]) -> None:
        self.bigram_model = BigramModel([line for pair in background for line in pair])
        self.training_lines = {line for pair in train for line in pair}

    @cached_property
    def frequent_characters(self) -> set[str]:
        counts = Counter("".join(sorted(self.training_lines)))  # sorted, to break ties repeatably
        return {character for character, _ in counts.most_common(FREQUENT_CHARACTER_COUNT)}

    @cached_property
    def clause_endings(self) -> set[str]:
        clauses = re.split(f"[\n{re.escape(PUNCTUATION)}]", "\n".join(self.training_lines))
        return {clause[-ENDING_LENGTH:] for clause in clauses if len(clause) >= ENDING_LENGTH}

    def measure_attested_endings(self, lines: Iterable[str]) -> AdditiveMetric:
        return build_mean_metric(line[-ENDING_LENGTH:] in self.clause_endings for line in lines)

    def compute_metrics(
        self,
        pairs: Sequence[Couplet],
        outputs: Sequence[str],
        losses: Losses = (),
        forced_outputs: Sequence[str] = (),
    ) -> MetricResults:
        """Every registered metric whose inputs are given."""
        inputs = MetricInputs(self, pairs, outputs, losses, forced_outputs)
        results = MetricResults({}, {})
        for name, definition in METRICS.items():
            result = definition.compute(inputs)
            if isinstance(result, AdditiveMetric):
                results.values[name], results.additive[name] = result.value, result
            elif result is not None:
                results.values[name] = result
        return results


@dataclass(frozen=True)
class MetricInputs:
    scorer: Scorer
    pairs: Sequence[Couplet]
    outputs: Sequence[str]
    losses: Losses  # of the reference lower lines; empty for a system with no probabilities
    forced_outputs: Sequence[str]  # the answers to `select_forced_endings(pairs)`, or empty

    @cached_property
    def predicted_pairs(self) -> list[Couplet]:
        uppers = (upper for upper, _ in self.pairs)
        return list(zip(uppers, self.outputs, strict=True))

    @cached_property
    def bleu_metrics(self) -> dict[str, AdditiveMetric]:
        return compute_bleu_metrics(self.pairs, self.outputs)


MetricFunction = Callable[[MetricInputs], AdditiveMetric | float | None]


@dataclass(frozen=True)
class MetricDefinition:
    compute: MetricFunction  # returns None if its inputs are absent
    format_spec: str
    better: Literal["higher", "lower"] | None
    is_headline: bool  # shown first, and with an interval if it is additive
    uses_references: bool  # compares outputs with the human lines, which therefore have no score


METRICS: dict[str, MetricDefinition] = {}
DEFAULT_FORMAT_SPEC = ".4g"


def register_metric(
    name: str,
    format_spec: str = DEFAULT_FORMAT_SPEC,
    better: Literal["higher", "lower"] | None = None,
    *,
    is_headline: bool = False,
    uses_references: bool = False,
) -> Callable[[MetricFunction], MetricFunction]:
    def register(compute: MetricFunction) -> MetricFunction:
        METRICS[name] = MetricDefinition(compute, format_spec, better, is_headline, uses_references)
        return compute

    return register


def get_headline_metrics() -> list[str]:
    return [name for name, definition in METRICS.items() if definition.is_headline]


def get_format_spec(name: str) -> str:
    """A stored run may hold a metric that is not registered in this revision."""
    return METRICS[name].format_spec if name in METRICS else DEFAULT_FORMAT_SPEC


def get_signatures() -> dict[str, str]:
    metrics = {"bleu": BLEU(tokenize="char", references=[[""]]), "chrf": CHRF(references=[[""]])}
    return {name: str(metric.get_signature()) for name, metric in metrics.items()}


def _build_perplexity_metric(losses: Iterable[Sequence[float]]) -> AdditiveMetric:
    mean = build_ratio_metric((sum(line), len(line)) for line in losses)
    return AdditiveMetric(mean.statistics, lambda totals: math.exp(mean.reduce_totals(totals)))


def _build_tone_rule_metric(
    inputs: MetricInputs, obeys_rule: Callable[[str, str, ToneSystem], bool]
) -> AdditiveMetric:
    return build_mean_metric(
        any(obeys_rule(*pair, system) for system in TONE_SYSTEMS["either"])
        for pair in inputs.predicted_pairs
    )


@register_metric("perplexity", ".1f", "lower", is_headline=True)
def compute_perplexity(inputs: MetricInputs) -> AdditiveMetric | None:
    return _build_perplexity_metric(inputs.losses) if inputs.losses else None


@register_metric("rare_perplexity", ",.0f", "lower")
def compute_rare_perplexity(inputs: MetricInputs) -> AdditiveMetric | None:
    """Over the positions at which either line has a rare character."""
    if not inputs.losses:
        return None
    frequent = inputs.scorer.frequent_characters
    return _build_perplexity_metric(
        list(compress(line, (not frequent.issuperset(both) for both in zip(*pair, strict=True))))
        for pair, line in zip(inputs.pairs, inputs.losses, strict=True)
    )


@register_metric("bleu", ".2f", "higher", is_headline=True, uses_references=True)
def compute_bleu(inputs: MetricInputs) -> AdditiveMetric:
    return inputs.bleu_metrics["bleu"]


@register_metric("paper_bleu", ".4f", "higher", is_headline=True, uses_references=True)
def compute_paper_bleu(inputs: MetricInputs) -> AdditiveMetric:
    return inputs.bleu_metrics["paper_bleu"]


@register_metric("bigram_perplexity", ".1f")
def compute_bigram_perplexity(inputs: MetricInputs) -> AdditiveMetric:
    return build_mean_metric(inputs.scorer.bigram_model.compute_perplexities(inputs.outputs))


@register_metric("structural_rules", ".1%", "higher", is_headline=True)
def compute_structural_rules(inputs: MetricInputs) -> AdditiveMetric:
    return build_mean_metric(rules.obeys_structure(*pair) for pair in inputs.predicted_pairs)


@register_metric("attested_endings", ".1%", "higher", is_headline=True)
def compute_attested_endings(inputs: MetricInputs) -> AdditiveMetric | None:
    """An answer that is missing, or that lacks its forced character, counts as unattested."""
    if not inputs.forced_outputs:
        return None
    requests = select_forced_endings(inputs.pairs)
    return inputs.scorer.measure_attested_endings(
        output if output.endswith(request.character) else ""
        for request, output in zip(requests, inputs.forced_outputs, strict=True)
    )


@register_metric("ending_rule", ".1%", "higher")
def compute_ending_rule(inputs: MetricInputs) -> AdditiveMetric:
    return _build_tone_rule_metric(inputs, rules.obeys_ending)


@register_metric("beats_opposed", ".1%", "higher")
def compute_beats_opposed(inputs: MetricInputs) -> AdditiveMetric:
    return _build_tone_rule_metric(inputs, rules.obeys_beats)


@register_metric("pos_agreement", ".1%", "higher")
def compute_pos_agreement(inputs: MetricInputs) -> AdditiveMetric:
    def count_matches(upper: str, output: str) -> tuple[int, int]:
        expected, actual = tag_characters(upper, hmm=False), tag_characters(output, hmm=False)
        indices = [i for clause in rules.split_clauses(upper) for i in clause]
        matches = (i < len(actual) and expected[i][0] == actual[i][0] for i in indices)
        return sum(matches), len(indices)

    return build_ratio_metric(count_matches(*pair) for pair in inputs.predicted_pairs)


@register_metric("copied", ".1%", "lower")
def compute_copied(inputs: MetricInputs) -> AdditiveMetric:
    return build_mean_metric(output in inputs.scorer.training_lines for output in inputs.outputs)


@register_metric("chrf", ".2f", "higher", uses_references=True)
def compute_chrf(inputs: MetricInputs) -> float:
    return CHRF().corpus_score(inputs.outputs, [[lower for _, lower in inputs.pairs]]).score


@register_metric("distinct_2", ".3f", "higher")
def compute_distinct_2(inputs: MetricInputs) -> float:
    bigrams = [
        output[i : i + 2]
        for output in inputs.outputs
        for clause in rules.split_clauses(output)
        for i in clause[:-1]
    ]
    return len(set(bigrams)) / max(len(bigrams), 1)
