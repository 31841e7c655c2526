"""The command line as users call it, and the size of its installation."""

import statistics
import subprocess
import sys
import tarfile
import venv
from functools import partial
from pathlib import Path

from benchmarks.timing import COMMAND, measure_process, measure_seconds
from transcouplet.files import write_lines

ROOT = Path(__file__).parents[1]
BASELINE_COMMIT = "1320228"  # the last release that decoded with torch
COLD_RUN_COUNT = 7


def measure(lines: list[str], scratch_directory: Path) -> dict[str, float]:
    return (
        measure_cold_start()
        | measure_write_input(lines, scratch_directory)
        | measure_install_size(scratch_directory)
    )


def measure_cold_start(run_count: int = COLD_RUN_COUNT) -> dict[str, float]:
    """Median seconds of a new process. The commands alternate, so that drift affects all alike."""
    commands = {
        "cold_write_seconds": [COMMAND, "write", "晚风吹过桥边柳"],
        "cold_check_seconds": [COMMAND, "check", "云开千岭秀", "雨过一江清"],
        "cold_help_seconds": [COMMAND, "--help"],
        "import_torch_seconds": [sys.executable, "-c", "import torch"],
    }
    samples: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(run_count):
        for name, command in commands.items():
            run = partial(subprocess.run, command, capture_output=True, check=True)
            samples[name].append(measure_seconds(run))
    figures = {name: statistics.median(seconds) for name, seconds in samples.items()}
    ratio = figures["cold_write_seconds"] / figures["import_torch_seconds"]
    return figures | {"cold_write_over_import_torch": ratio}


def measure_write_input(lines: list[str], scratch_directory: Path) -> dict[str, float]:
    """`write --input` with defaults: now, at `BASELINE_COMMIT`, and on ten times the lines."""
    path, tenfold_path = scratch_directory / "lines.txt", scratch_directory / "tenfold.txt"
    write_lines(path, lines)
    # Each copy of a line has another first character, so that no cache can help.
    write_lines(tenfold_path, (c + line[1:] for c in "山水风云花月春秋天江" for line in lines))
    # `python -m` imports from the working directory first.
    baseline_seconds, baseline_gb = measure_process(
        [sys.executable, "-m", "transcouplet.app", "write", "--input", str(path)],
        _extract_baseline_source(scratch_directory / "baseline"),
    )
    seconds, gb = measure_process([COMMAND, "write", "--input", str(path)])
    tenfold_seconds, tenfold_gb = measure_process([COMMAND, "write", "--input", str(tenfold_path)])
    return {
        "write_input_seconds": seconds,
        "write_input_gb": gb,
        "write_input_baseline_seconds": baseline_seconds,
        "write_input_baseline_gb": baseline_gb,
        "write_input_over_baseline": seconds / baseline_seconds,
        "write_input_tenfold_seconds": tenfold_seconds,
        "write_input_tenfold_gb": tenfold_gb,
        "write_input_tenfold_gb_ratio": tenfold_gb / gb,
    }


def _extract_baseline_source(directory: Path) -> Path:
    archive_path = directory.with_suffix(".tar")
    command = ["git", "archive", "--output", str(archive_path), BASELINE_COMMIT, "src"]
    subprocess.run(command, cwd=ROOT, check=True)
    with tarfile.open(archive_path) as archive:
        archive.extractall(directory, filter="data")
    # The installed package has its bytecode already.
    subprocess.run([sys.executable, "-m", "compileall", "-q", str(directory)], check=True)
    return directory / "src"


def measure_install_size(scratch_directory: Path) -> dict[str, float]:
    """The files of a new virtual environment after `pip install .`, pip and bytecode included."""
    directory = scratch_directory / "venv"
    venv.create(directory, symlinks=True, with_pip=True)
    # -I ignores PYTHONPATH, where pip could find packages and skip them.
    pip = [str(directory / "bin/python"), "-I", "-m", "pip"]
    subprocess.run([*pip, "install", "-q", "-c", "constraints.txt", "."], cwd=ROOT, check=True)
    byte_count = sum(path.lstat().st_size for path in directory.rglob("*") if path.is_file())
    return {"install_mb": byte_count / 1e6}
