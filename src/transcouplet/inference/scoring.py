"""The log-probabilities of whole lines, with no rule or guidance applied."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from transcouplet.features.grouping import batch_by_length
from transcouplet.inference.checkpoint import run_step_callback
from transcouplet.inference.encoding import encode_prompts
from transcouplet.inference.engine import Engine
from transcouplet.inference.prompt import Prompt, split_windows

Scores = NDArray[np.float64]


def score_characters(
    engine: Engine, prompts: Sequence[Prompt], targets: Sequence[str]
) -> list[Scores]:
    """For each target, each character's log-probability; 0 for punctuation between windows."""
    logprobs = [np.zeros(len(target)) for target in targets]
    window_prompts, window_targets, outputs = [], [], []
    for prompt, target, output in zip(prompts, targets, logprobs, strict=True):
        for window in split_windows(prompt.source):
            window_prompts.append(prompt.select_window(window))
            window_targets.append(target[window.start : window.stop])
            outputs.append(output[window.start : window.stop])  # a view
    for rows in batch_by_length(window_targets, engine.max_batch_rows):
        lines = [window_targets[row] for row in rows]
        inputs = encode_prompts(engine, [window_prompts[row] for row in rows])._asdict()
        target_ids = engine.metadata.vocabulary.get_ids("".join(lines))
        inputs["target_ids"] = target_ids.reshape(len(lines), -1)
        run_step_callback()
        for row, values in zip(rows, engine.score_targets(inputs, lines), strict=True):
            outputs[row][:] = values
    return logprobs


def score_lines(engine: Engine, prompts: Sequence[Prompt], targets: Sequence[str]) -> Scores:
    return np.array([values.sum() for values in score_characters(engine, prompts, targets)])
