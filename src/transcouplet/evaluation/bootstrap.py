"""Bootstrap confidence intervals. They cover the choice of lines, not the training seed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
Interval = tuple[float, float]


@dataclass(frozen=True)
class AdditiveMetric:
    """A function of per-line statistics' totals, so a resample is rescored by one product."""

    statistics: FloatArray  # [line_count, statistic_count]
    reduce_totals: Callable[[FloatArray], float]

    @property
    def value(self) -> float:
        return float(self.reduce_totals(self.statistics.sum(0)))


def build_ratio_metric(fractions: Iterable[tuple[float, float]]) -> AdditiveMetric:
    """The sum of the lines' numerators over the sum of their denominators."""
    statistics = np.array(list(fractions), dtype=float)
    return AdditiveMetric(statistics, lambda totals: totals[0] / max(totals[1], 1))


def build_mean_metric(values: Iterable[float]) -> AdditiveMetric:
    return build_ratio_metric((value, 1) for value in values)


def compute_replicates(metric: AdditiveMetric, resamples: int) -> FloatArray:
    """The metric on each resample. The seed is fixed, so equal line counts give paired draws."""
    line_count, generator = len(metric.statistics), np.random.default_rng(0)
    probabilities = np.full(line_count, 1 / line_count)
    draws = (generator.multinomial(line_count, probabilities) for _ in range(resamples))
    return np.array([metric.reduce_totals(weights @ metric.statistics) for weights in draws])


def compute_percentile_interval(replicates: FloatArray) -> Interval:
    """The central 95%."""
    low, high = np.percentile(replicates, [2.5, 97.5])
    return float(low), float(high)


def compute_difference_interval(
    first: AdditiveMetric, second: AdditiveMetric, resamples: int
) -> Interval:
    """The paired 95% interval of `first` minus `second`."""
    return compute_percentile_interval(
        compute_replicates(first, resamples) - compute_replicates(second, resamples)
    )
