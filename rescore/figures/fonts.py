"""Fonts for labels in any script."""

import functools
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

FONT = "DejaVu Sans"  # comes with Matplotlib


@functools.cache
def fonts_for(text: str) -> tuple[list[str], str]:
    """The families that cover the text between them, and the characters that none has."""
    families, missing = [FONT], _lacking(FT2Font(font_manager.findfont(FONT)), text)
    # Not Matplotlib's own list, which misses fonts that were installed after its first run.
    installed = font_manager.findSystemFonts() if missing else []
    for path in sorted(installed, key=lambda path: ("Sans" not in path, path)):
        with suppress(OSError, RuntimeError):  # a font that Matplotlib cannot draw with
            font = FT2Font(path)
            if font.scalable and (left := _lacking(font, missing)) != missing:
                font_manager.fontManager.addfont(path)
                families, missing = [*families, font.family_name], left
    return families, missing


def _lacking(font: FT2Font, text: str) -> str:
    return "".join(c for c in dict.fromkeys(text) if c != "\n" and not font.get_char_index(ord(c)))
