"""The report's figure."""

from itertools import cycle
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from transcouplet.evaluation.record import RunRecord
from transcouplet.files import atomic_write, read_json

Curve = list[dict[str, float]]
_TASK_LOSS_PREFIX = "valid_loss_"


def draw_figure(run: RunRecord, curves_directory: Path, output_path: Path) -> None:
    """Validation losses, those of the conditioned tasks if there are any, and BLEU."""
    curves = {name: read_json(curves_directory / f"{name}.json") for name in run.variants}
    colors = {name: f"C{index}" for index, name in enumerate(run.variants)}
    task_keys = {
        name: [key for key in curve[-1] if key.startswith(_TASK_LOSS_PREFIX)]
        for name, curve in curves.items()
    }
    panel_count = 3 if any(task_keys.values()) else 2
    figure = Figure(figsize=(5 * panel_count, 3.6), layout="constrained")
    *loss_panels, bleu_panel = figure.subplots(1, panel_count)
    for name, curve in curves.items():
        _plot_curve(loss_panels[0], curve, "valid_loss", ".-", colors[name], name)
        for key, style in zip(task_keys[name], cycle(["x-", "+--", "1:", "2-."])):
            label = f"{name}, {key.removeprefix(_TASK_LOSS_PREFIX)}"
            _plot_curve(loss_panels[1], curve, key, style, colors[name], label)
    labels = ["Validation loss (nats)", "Validation loss by task (nats)"]
    for panel, label in zip(loss_panels, labels, strict=False):
        panel.set(xlabel="Step", ylabel=label)
        panel.legend(frameon=False)
    _plot_bleu(bleu_panel, run, colors)
    with atomic_write(output_path) as temporary_path:
        figure.savefig(temporary_path, format="png", dpi=110)


def _plot_curve(axes: Axes, curve: Curve, key: str, style: str, color: str, label: str) -> None:
    points = [(point["step"], point[key]) for point in curve if key in point]
    axes.plot(*zip(*points, strict=True), style, color=color, label=label)


def _plot_bleu(axes: Axes, run: RunRecord, colors: dict[str, str]) -> None:
    rows = {name: row for name, row in run.score_rows.items() if "bleu" in row.scores}
    for index, (name, row) in enumerate(rows.items()):
        color = colors.get(name, "grey")
        axes.plot(row.intervals["bleu"], [index, index], color=color)
        axes.plot(row.scores["bleu"], index, "o", color=color)
    axes.set_yticks(range(len(rows)), list(rows))
    axes.set(xlabel="BLEU, with its 95% interval", xlim=(0, None), ylim=(len(rows) - 0.5, -0.5))
