"""Our beam search, with its rules on, against CTranslate2's."""

from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.peer import Peer, PeerConfig
from benchmarks.peer_model import write_model
from benchmarks.timing import measure_median_seconds, measure_seconds
from transcouplet.form import rules, tones
from transcouplet.generation.blocklists import get_blocklist
from transcouplet.generation.writer import Writer
from transcouplet.inference.constraints import build_constraints
from transcouplet.inference.onnx_engine import get_thread_count
from transcouplet.inference.prompt import Prompt
from transcouplet.model.bundled import BUNDLED_MODEL
from transcouplet.model.metadata import load_metadata

_BEAM_SIZE = 8
_PEER_BATCH_SIZES = (16, 64)
Timings = tuple[float, float]  # seconds for all the lines, and the median for one of 7 characters


def _time_decoder(decode_lines: Callable[[Sequence[str]], object], lines: list[str]) -> Timings:
    """Both timings are warm."""
    decode_lines(lines[:200])
    batch_seconds = measure_seconds(lambda: decode_lines(lines))
    singles = [[line] for line in lines if len(line) == 7]
    measure_median_seconds(decode_lines, singles[:50])
    return batch_seconds, measure_median_seconds(decode_lines, singles[50:350])


def _time_ours(lines: list[str], prune: bool) -> Timings:
    writer = Writer()
    # The peer makes no reverse pass either.
    update = {"beam": _BEAM_SIZE, "backward": 0} | ({} if prune else {"margin": None})
    params = writer.params.model_copy(update=update)

    def decode_lines(batch: Sequence[str]) -> None:
        # These caches are keyed by line, and the lines repeat between the timings.
        for function in tones._read_modern, tones._read_classical, rules.split_clauses:
            function.cache_clear()
        blocklist = get_blocklist()
        constraints = [
            build_constraints(Prompt(line), params, blocklist=blocklist) for line in batch
        ]
        assert all(writer.decoder.decode(constraints))

    return _time_decoder(decode_lines, lines)


def _time_peer(lines: list[str], directory: Path, config: PeerConfig) -> Timings:
    return _time_decoder(Peer(directory, config, _BEAM_SIZE).decode_lines, lines)


def _run_isolated[Result](function: Callable[..., Result], *arguments: object) -> Result:
    """In a new process, so that no other library's threads spin beside it."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(lines: list[str], temporary_directory: Path) -> dict[str, float]:
    """The peer's timings are its best over thread layouts and batch sizes."""
    write_model(load_metadata(BUNDLED_MODEL), directory := temporary_directory / "peer")
    thread_count = get_thread_count()
    configs = [PeerConfig(thread_count, 1, size) for size in _PEER_BATCH_SIZES]
    configs.append(PeerConfig(1, thread_count, max(_PEER_BATCH_SIZES)))
    peer_timings = [_run_isolated(_time_peer, lines, directory, config) for config in configs]
    peer_batch, peer_single = map(min, zip(*peer_timings, strict=True))
    batch, single = _run_isolated(_time_ours, lines, True)
    unpruned_batch, unpruned_single = _run_isolated(_time_ours, lines, False)
    return {
        "decode_batch_vs_ctranslate2": peer_batch / batch,
        "decode_single_vs_ctranslate2": peer_single / single,
        "decode_batch_seconds": batch,
        "decode_single_ms": 1e3 * single,
        "ctranslate2_batch_seconds": peer_batch,
        "ctranslate2_single_ms": 1e3 * peer_single,
        "decode_batch_vs_ctranslate2_unpruned": peer_batch / unpruned_batch,
        "decode_single_vs_ctranslate2_unpruned": peer_single / unpruned_single,
        "decode_batch_vs_ctranslate2_one_worker": peer_timings[-1][0] / batch,
        "decode_single_vs_ctranslate2_one_worker": peer_timings[-1][1] / single,
    }
