"""The file names of a model directory, and the path of the bundled model."""

from pathlib import Path

MODEL_FILES = METADATA_FILE, WEIGHTS_FILE = "model.json", "weights.safetensors"
EXPORT_DIRECTORY = "export"  # holds the files below
DECODE_FILE = "decode.json"
GRAPH_FILES = ENCODER_FILE, STEP_FILE, SCORER_FILE = "encoder.onnx", "step.onnx", "scorer.onnx"
BUNDLED_MODEL = Path(__file__).parents[1] / "assets" / "model"
