"""Whether a metric's change between two snapshots exceeds the sampling and seed noise."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scripts.snapshots import Snapshot, get_metric_prefix
from transcouplet.evaluation.bootstrap import Interval, compute_percentile_interval
from transcouplet.evaluation.metrics import METRICS

# Two standard deviations of the difference of two independent runs, in those of one run.
SEED_NOISE_FACTOR = 2 * math.sqrt(2)


@dataclass(frozen=True)
class MetricChange:
    metric: str
    base: float
    head: float
    interval: Interval | None  # of the difference, paired over the lines
    seed_deviation: float | None

    @property
    def difference(self) -> float:
        return self.head - self.base

    @property
    def verdict(self) -> str:
        if not self.difference:
            return "same"
        direction = "higher" if self.difference > 0 else "lower"
        if better := METRICS[self.metric].better:
            direction = "better" if direction == better else "worse"
        interval, deviation = self.interval, self.seed_deviation
        if (interval and interval[0] <= 0 <= interval[1]) or (
            deviation is not None and abs(self.difference) <= SEED_NOISE_FACTOR * deviation
        ):
            return f"{direction}, within noise"
        is_measured = interval is not None and deviation is not None
        return f"{direction}, {'beyond noise' if is_measured else 'noise unknown'}"


def compute_paired_interval(
    base: Snapshot, head: Snapshot, split: str, variant: str, metric: str
) -> Interval | None:
    """None unless both sides have the replicates of the same resamples of the same lines."""
    first, second = base.evaluation, head.evaluation
    if not (first and second and first.split == second.split == split):
        return None
    before, after = (side.replicates.get(variant, {}).get(metric, []) for side in (first, second))
    if first.split_sha256 != second.split_sha256 or not before or len(before) != len(after):
        return None
    return compute_percentile_interval(np.subtract(after, before))


def compute_seed_deviation(
    groups: Sequence[Sequence[Snapshot]], split: str, variant: str, metric: str
) -> float | None:
    """The pooled standard deviation within groups of runs that differ only in their seed."""
    key, squared_error, degrees_of_freedom = get_metric_prefix(split) + metric, 0.0, 0
    for runs in groups:
        values = [run.metrics[variant][key] for run in runs if key in run.metrics.get(variant, {})]
        if len(values) > 1:
            squared_error += statistics.variance(values) * (len(values) - 1)
            degrees_of_freedom += len(values) - 1
    return math.sqrt(squared_error / degrees_of_freedom) if degrees_of_freedom else None
