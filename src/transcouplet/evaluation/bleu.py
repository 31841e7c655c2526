"""Corpus BLEU and the paper's sentence BLEU, from sacrebleu's per-line n-gram counts."""

import math
from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics.bleu import BLEU, BLEUScore

from transcouplet.evaluation.bootstrap import AdditiveMetric, FloatArray, build_mean_metric
from transcouplet.pairs import Couplet


def compute_bleu_metrics(
    pairs: Sequence[Couplet], outputs: Sequence[str]
) -> dict[str, AdditiveMetric]:
    bleu = BLEU(tokenize="char", effective_order=True)
    scores = [
        bleu.sentence_score(output, [lower])
        for (_, lower), output in zip(pairs, outputs, strict=True)
    ]
    counts = [[*score.counts, *score.totals, score.sys_len, score.ref_len] for score in scores]
    return {
        "bleu": AdditiveMetric(np.array(counts, dtype=float), _compute_corpus_bleu),
        "paper_bleu": build_mean_metric(map(_compute_smoothed_sentence_bleu, scores)),
    }


def _compute_corpus_bleu(totals: FloatArray) -> float:
    sums = totals.round().astype(int).tolist()
    return BLEU.compute_bleu(sums[:4], sums[4:8], sums[8], sums[9], smooth_method="exp").score


def _compute_smoothed_sentence_bleu(score: BLEUScore) -> float:
    """NLTK's sentence BLEU with `method2` smoothing."""
    if not score.counts[0]:
        return 0
    precisions = [score.counts[0] / score.totals[0]]
    precisions += [(score.counts[n] + 1) / (max(score.totals[n], 1) + 1) for n in (1, 2, 3)]
    return float(score.bp * math.prod(precisions) ** 0.25)
