"""Fonts that come with our dependencies, so a report looks the same on every server."""

from pathlib import Path

import matplotlib
from noto_cjk_sans_otc import FONT_PATH

_BUNDLED = Path(matplotlib.get_data_path()) / "fonts" / "ttf"

REGULAR, BOLD = _BUNDLED / "DejaVuSans.ttf", _BUNDLED / "DejaVuSans-Bold.ttf"
# For Chinese, Japanese and Korean. Every face of the collection has them all; this one has the Chinese forms.
CJK, CJK_FACE, CJK_FAMILY = Path(str(FONT_PATH)), 2, "Noto Sans CJK SC"


def needs_cjk(text: str) -> bool:
    return any(ord(letter) >= 0x2E80 for letter in text)
