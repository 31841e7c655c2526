"""Composing, scrolls, repairs and printing with a loaded model, against a warm `write`."""

from collections.abc import Callable
from functools import partial

from benchmarks.timing import measure_median_seconds
from transcouplet import Writer, check
from transcouplet.printing import PrintRequest, render_pdf

# Model-written. Each lower line reuses one character of its upper line, so it needs a repair.
COUPLETS = {
    "short": ("春风送暖千山绿", "细雨迎春万户红"),
    "long": (
        "看千里江山如画，晓雾初开，几点归帆随浪远，一行征雁入云去",
        "听万家弦管成歌，春风又起，数声短笛隔溪闻，十亩荷花带雨开",
    ),
}


def measure(lines: list[str], run_count: int = 5) -> dict[str, float]:
    writer = Writer()
    short_lines = [line for line in lines if len(line) == 7][: 20 * run_count]
    write_seconds = measure_median_seconds(writer.write, short_lines)

    def compose_five(seed: int) -> None:
        occasion = writer.occasions[seed % len(writer.occasions)]
        assert len(writer.compose(occasion=occasion, n=5, seed=seed)) == 5

    compose_five(0)
    seconds = {"compose_five": measure_median_seconds(compose_five, range(1, 1 + 3 * run_count))}
    for size, (upper, lower) in COUPLETS.items():
        assert check(upper, lower).findings
        calls: dict[str, Callable[[], object]] = {
            "scroll": partial(writer.scroll, upper, lower),
            "suggest": partial(writer.suggest, upper, lower),
            "print": partial(render_pdf, PrintRequest(upper=upper, lower=lower)),
        }
        for name, call in calls.items():
            assert call()  # also the warm-up
            seconds[f"{name}_{size}"] = measure_median_seconds(lambda c: c(), [call] * run_count)

    figures = {"warm_write_ms": 1e3 * write_seconds}
    for name, value in seconds.items():
        figures |= {f"{name}_ms": 1e3 * value, f"{name}_over_warm_write": value / write_seconds}
    return figures
