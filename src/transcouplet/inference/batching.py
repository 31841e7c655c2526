"""Splitting work into batches, and running them on the engine's workers."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from transcouplet.features.grouping import group_indices
from transcouplet.inference.constraints import Constraints
from transcouplet.inference.engine import Engine
from transcouplet.inference.search import get_batch_key, get_guidance
from transcouplet.pairs import MAX_SEQUENCE_LENGTH

_MIN_PARALLEL_ROWS = 64  # a smaller batch is bound by reading the weights
_FULL_BATCH_LENGTH = 8  # longer lines get fewer rows, which bounds the key-value cache


def get_batch_rows(engine: Engine, total_rows: int) -> int:
    """The batch size that occupies every worker."""
    rows_per_worker = math.ceil(total_rows / engine.worker_count)
    return min(max(rows_per_worker, _MIN_PARALLEL_ROWS), engine.max_batch_rows)


def split_search_batches(engine: Engine, lines: Sequence[Constraints]) -> list[list[int]]:
    """Indices of lines that can be searched together. Longest first, so workers finish together."""
    metadata = engine.metadata
    row_counts = [c.params.beam * (2 if get_guidance(c, metadata) else 1) for c in lines]
    lengths = [len(constraints.prompt.source) for constraints in lines]
    batch_rows, batches = get_batch_rows(engine, sum(row_counts)), []
    for indices in group_indices(get_batch_key(c, metadata) for c in lines).values():
        indices.sort(key=lengths.__getitem__, reverse=True)
        start = 0
        while start < len(indices):
            cache_length = min(lengths[indices[start]], MAX_SEQUENCE_LENGTH)
            rows = min(batch_rows, engine.max_batch_rows * _FULL_BATCH_LENGTH // cache_length)
            line_count = math.ceil(rows / row_counts[indices[start]])
            batches.append(indices[start : start + line_count])
            start += line_count
    return sorted(batches, key=lambda indices: -lengths[indices[0]])


def map_batches[Result](
    engine: Engine,
    function: Callable[[Engine, list[int]], Sequence[Result]],
    batches: Sequence[list[int]],
) -> list[Result]:
    """`batches` partition a range of indices. Returns `function`'s results in index order."""
    if len(batches) <= 1 or engine.worker_count == 1:
        outputs = [function(engine, indices) for indices in batches]
    else:
        worker, pool = engine.get_worker(), ThreadPoolExecutor(engine.worker_count)
        try:
            futures = [pool.submit(copy_context().run, function, worker, b) for b in batches]
            outputs = [future.result() for future in futures]
        finally:
            pool.shutdown(cancel_futures=True)
    results: dict[int, Result] = {}
    for indices, output in zip(batches, outputs, strict=True):
        results.update(zip(indices, output, strict=True))
    return [results[index] for index in range(len(results))]
