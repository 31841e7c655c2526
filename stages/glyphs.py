"""Render the vocabulary in FangSong where it was downloaded, and the rest in Noto Serif."""

from pylopdf_fonts_zh_cn import serif_path

from stages.paths import FEATURES, RAW
from stages.runtime import run_stage
from transcouplet.features.glyphs import draw_glyphs
from transcouplet.features.parquet import read_vocabulary, write_vectors


def main() -> None:
    vocabulary, _ = read_vocabulary(FEATURES / "vocabulary.parquet")
    fonts = [*sorted(RAW.glob("fonts/*")), serif_path()]
    write_vectors(FEATURES / "glyphs.parquet", glyph=draw_glyphs(vocabulary.tokens, fonts))


if __name__ == "__main__":
    run_stage(main)
