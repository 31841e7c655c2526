"""Bitmaps of characters."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

GLYPH_SIZE = 24


def draw_glyphs(tokens: Sequence[str], fonts: Sequence[Path]) -> NDArray[np.uint8]:
    """[tokens, 576], foreground 255, from the first font that has each, or else zeros."""
    # Pillow draws a box for a missing glyph, so the font's cmap is checked.
    faces = [(ImageFont.truetype(font, GLYPH_SIZE), _read_coverage(font)) for font in fonts]
    glyphs = np.zeros((len(tokens), GLYPH_SIZE * GLYPH_SIZE), dtype=np.uint8)
    for glyph, token in zip(glyphs, tokens, strict=True):
        if face := next((face for face, covered in faces if token in covered), None):
            image = Image.new("L", (GLYPH_SIZE, GLYPH_SIZE))
            # An ideograph's square rises 0.88 of its side above the baseline.
            ImageDraw.Draw(image).text((0, round(GLYPH_SIZE * 0.88)), token, 255, face, anchor="ls")
            glyph[:] = np.asarray(image).ravel()
    return glyphs


def _read_coverage(font: Path) -> set[str]:
    with TTFont(font, lazy=True) as face:
        return set(map(chr, face.getBestCmap()))
