"""The blank: the place where the emotion word would be."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

BLANK = "[#TRIGGERWORD#]"
BLANK_PATTERN = re.compile(r"\[#T(?:RIGGER|ARGET)WORD#\]", re.IGNORECASE)


def has_blank(text: str) -> bool:
    return BLANK_PATTERN.search(text) is not None


def with_blank(text: str, template: str) -> str:
    """The text itself if it has a blank, and otherwise the text inside the template."""
    return text if has_blank(text) else template.replace("{text}", text)


def ruled_out(texts: Sequence[str], labels: Sequence[str], never_at_blank: Sequence[str]) -> NDArray[np.bool_]:
    """Texts x labels: true where a text's own blank rules the label out."""
    return np.array([has_blank(text) for text in texts], dtype=bool)[:, None] & np.isin(labels, never_at_blank)
