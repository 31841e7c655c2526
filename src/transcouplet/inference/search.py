"""The one beam search, over a batch of lines."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from transcouplet.features.vocabulary import UNKNOWN_ID, Ids
from transcouplet.inference.beams import Beams
from transcouplet.inference.constraints import Constraints
from transcouplet.inference.encoding import has_conditions
from transcouplet.inference.engine import Engine
from transcouplet.inference.extension import BeamExtender
from transcouplet.inference.masks import VocabularyMasks
from transcouplet.inference.prompt import split_windows
from transcouplet.inference.steps import GuidedDecodingState
from transcouplet.model.metadata import ModelMetadata
from transcouplet.pairs import MAX_SEQUENCE_LENGTH


class Hypothesis(NamedTuple):
    """A finished row of `Beams`."""

    text: str
    guided_logprob: float
    logprob: float


def get_guidance(constraints: Constraints, metadata: ModelMetadata) -> float:
    return constraints.params.guidance if has_conditions(constraints.prompt, metadata) else 0


def get_batch_key(constraints: Constraints, metadata: ModelMetadata) -> tuple[object, ...]:
    """Lines with equal keys can share a batch. An aligned network mixes lengths within a window."""
    source = constraints.prompt.source
    can_mix = metadata.network.aligned and len(source) <= MAX_SEQUENCE_LENGTH
    layout = None if can_mix else (len(source), split_windows(source))
    return layout, constraints.params, get_guidance(constraints, metadata)


def beam_search(
    engine: Engine, masks: VocabularyMasks, batch: Sequence[Constraints]
) -> list[list[Hypothesis]]:
    """Up to `params.beam` hypotheses for each line. The lines have one `get_batch_key`."""
    sources = [constraints.prompt.source for constraints in batch]
    lengths, longest_source = np.array([len(source) for source in sources]), max(sources, key=len)
    guidance, final_positions = get_guidance(batch[0], engine.metadata), set(lengths.tolist())
    extender = BeamExtender(engine.metadata, masks, batch)
    beams = Beams.create_empty(len(batch))
    finished: list[list[Hypothesis]] = [[] for _ in batch]
    for window in split_windows(longest_source):
        beams = _copy_punctuation(beams, sources, window.start)
        prompts = [constraints.prompt.select_window(window) for constraints in batch]
        state = GuidedDecodingState(engine, prompts, guidance)
        for position in window:
            if position in final_positions:
                beams = _remove_finished(beams, lengths, finished)
            if not beams.texts:
                return finished
            prefixes = [text[window.start :] for text in beams.texts]
            prefix_ids = beams.token_ids[:, window.start :]
            outputs = state.decode_step(beams.lines, beams.parents, prefix_ids, prefixes)
            beams = extender.extend_beams(beams, *outputs)
    _remove_finished(_copy_punctuation(beams, sources, len(longest_source)), lengths, finished)
    return finished


def _copy_punctuation(beams: Beams, sources: Sequence[str], stop: int) -> Beams:
    """Append the source's symbols up to index `stop`, which lie outside every window."""
    start = beams.token_ids.shape[1]
    if start == stop:
        return beams
    pairs = zip(beams.texts, beams.lines.tolist(), strict=True)
    return beams._replace(
        token_ids=np.pad(beams.token_ids, ((0, 0), (0, stop - start)), constant_values=UNKNOWN_ID),
        texts=[text + sources[line][start:stop] for text, line in pairs],
    )


def _remove_finished(beams: Beams, lengths: Ids, finished: list[list[Hypothesis]]) -> Beams:
    """Move the rows that have reached their line's length to `finished`."""
    is_finished = lengths[beams.lines] == beams.token_ids.shape[1]
    for row in np.flatnonzero(is_finished).tolist():
        logprobs = float(beams.guided_logprobs[row]), float(beams.logprobs[row])
        finished[beams.lines[row]].append(Hypothesis(beams.texts[row], *logprobs))
    return beams.select_rows(np.flatnonzero(~is_finished))
