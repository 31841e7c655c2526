"""Printing a couplet: page layout and vector PDF output."""

from pathlib import Path

from transcouplet.printing.request import PAPER_SIZES, PrintRequest, PrintStyle

__all__ = ["PAPER_SIZES", "PrintRequest", "PrintStyle", "render_pdf"]


def render_pdf(request: PrintRequest, font: Path | None = None) -> bytes:
    """A vector PDF of the couplet at real size. `font` replaces the default, Noto Serif SC.

    Raises `InputError` for invalid text, size or font, and for a character that the font lacks.
    """
    from transcouplet.printing.pdf import render_document  # fpdf2 is slow to import

    return render_document(request, font)
