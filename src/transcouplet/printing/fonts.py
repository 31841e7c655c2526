"""Glyph outlines. The PDF holds them as paths, so it needs no embedded or installed font."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.ttLib import TTFont

from transcouplet.errors import InputError

_MAX_REPORTED_CHARACTERS = 20


class Glyph(NamedTuple):
    """An outline in font units, with y up. `em_size` is at least its width and its height."""

    outline: DecomposingRecordingPen
    centre_x: float
    centre_y: float
    em_size: float


def load_glyphs(path: Path, characters: Iterable[str]) -> dict[str, Glyph]:
    """Raises `InputError` if `path` is no font, or lacks one of `characters`."""
    try:
        with path.open("rb") as file:
            font = TTFont(file, fontNumber=0, lazy=True)
            glyphs = {c: _read_glyph(font, c) for c in dict.fromkeys(characters)}
    except OSError as error:
        raise InputError(
            "printing.unreadable_font", path=str(path), reason=error.strerror
        ) from None
    except Exception as error:  # fontTools raises many types for a corrupt file
        raise InputError("printing.invalid_font", path=str(path)) from error
    if missing := [character for character, glyph in glyphs.items() if glyph is None]:
        listed = " ".join(missing[:_MAX_REPORTED_CHARACTERS])
        suffix = " …" if len(missing) > _MAX_REPORTED_CHARACTERS else ""
        raise InputError("printing.missing_glyphs", font=path.name, characters=listed + suffix)
    return {character: glyph for character, glyph in glyphs.items() if glyph}


def _read_glyph(font: TTFont, character: str) -> Glyph | None:
    """None if the glyph is absent or empty: brush fonts map undrawn characters to empty glyphs."""
    name = (font.getBestCmap() or {}).get(ord(character))
    if name is None:
        return None
    glyph_set = font.getGlyphSet()
    outline, bounds = DecomposingRecordingPen(glyph_set), BoundsPen(None)
    glyph_set[name].draw(outline)
    outline.replay(bounds)
    if bounds.bounds is None:
        return None
    # Centred by its bounding box, because the vertical metrics of brush fonts are unreliable.
    left, bottom, right, top = bounds.bounds
    em_size = max(font["head"].unitsPerEm, right - left, top - bottom)
    return Glyph(outline, (left + right) / 2, (bottom + top) / 2, em_size)
