"""The versions of the libraries that decide each stage's output."""

from importlib.metadata import PackageNotFoundError, version

_TONES = ["opencc", "pingshui-rhyme", "pypinyin"]

# Each key becomes data/inputs/versions/KEY.json, which dvc.yaml lists among a stage's deps.
LIBRARIES = {
    "filter": ["chardet", *_TONES],
    "ids": ["jieba", *_TONES],
    "glyphs": ["pillow", "pylopdf-fonts-zh-cn"],
    "bert": ["torch", "transformers"],
    "train": ["numpy", "torch"],
    "export": ["onnx", "onnxruntime", "onnxscript", "torch"],
    "predict": ["jieba", "numpy", "onnxruntime", "torch", "transformers", *_TONES],
    "evaluate": ["jieba", "numpy", "sacrebleu", *_TONES],
}


def get_version(library: str) -> str | None:
    """The release, without a build suffix such as +cpu, so that `dvc pull` serves every build."""
    try:
        return version(library).partition("+")[0]
    except PackageNotFoundError:  # a machine that only trains needs few of these libraries
        return None
