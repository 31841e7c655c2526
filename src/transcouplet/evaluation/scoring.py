"""The rows of the report's score table."""

from collections.abc import Sequence

import numpy as np

from transcouplet.evaluation.bootstrap import compute_percentile_interval, compute_replicates
from transcouplet.evaluation.endings import select_seven_character_pairs
from transcouplet.evaluation.metrics import METRICS, MetricResults, Scorer
from transcouplet.evaluation.record import ScoreRecord
from transcouplet.pairs import Couplet


def compute_headline_replicates(results: MetricResults, resamples: int) -> dict[str, list[float]]:
    return {
        name: compute_replicates(metric, resamples).tolist()
        for name, metric in results.additive.items()
        if METRICS[name].is_headline
    }


def summarize_results(results: MetricResults, resamples: int) -> ScoreRecord:
    """Every value, with an interval for each headline metric."""
    intervals = {
        name: compute_percentile_interval(np.array(replicates))
        for name, replicates in compute_headline_replicates(results, resamples).items()
    }
    return ScoreRecord(scores=results.values, intervals=intervals)


def score_human_lines(scorer: Scorer, pairs: Sequence[Couplet], resamples: int) -> ScoreRecord:
    """The reference lines as outputs, without the metrics that compare them with themselves.

    `attested_endings` is that of the selected pairs' own lower lines, with nothing forced.
    """
    results = scorer.compute_metrics(pairs, [lower for _, lower in pairs])
    for name, definition in METRICS.items():
        if definition.uses_references:
            results.values.pop(name, None)
            results.additive.pop(name, None)
    if selected := select_seven_character_pairs(pairs):
        metric = scorer.measure_attested_endings(lower for _, lower in selected)
        results.values["attested_endings"] = metric.value
        results.additive["attested_endings"] = metric
    return summarize_results(results, resamples)
