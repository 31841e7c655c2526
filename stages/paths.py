"""The stages' output directories, relative to the working directory."""

from pathlib import Path

INPUTS = Path("data/inputs")
VERSIONS = INPUTS / "versions"
RAW = Path("data/raw")
CORPUS = Path("data/corpus")
FEATURES = Path("data/features")
PLANS = Path("data/plans")
TEACHERS = Path("data/teachers")
MODELS = Path("data/models")
REPORTS = Path("data/reports")
CURVES = REPORTS / "curves"
PREDICTIONS = REPORTS / "predictions"
SAMPLE = Path("data/sample")

# Tracked by neither DVC nor Git, and safe to delete.
TIMINGS = Path("data/timings")
DOWNLOADS = Path("data/downloads")
LIVE = Path("dvclive")
RESUME = Path(".resume")
