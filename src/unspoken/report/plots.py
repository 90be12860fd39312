"""Colours, and the pieces that plots share."""

import html
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from unspoken.analysis.evaluation import NO_PREDICTION
from unspoken.core.labels import UNSURE
from unspoken.report.blocks import clip

# Middle tones, which read on both a light and a dark page.
SERIES = ("#5b6ee8", "#e8833a", "#1fa89a", "#d6569b", "#8fae2f", "#9b6bd6", "#3fa9dc", "#c9a227", "#d9534f", "#9c7b62")
GREY = "#98a2b3"
_FIXED = {
    "anger": "#dd4b43",
    "disgust": "#4f9d57",
    "fear": "#8e62d0",
    "joy": "#eeb02e",
    "sad": "#3d7fd6",
    "surprise": "#ec86bd",
    "neutral": GREY,
    UNSURE: "#b9a88f",
    NO_PREDICTION: "#667085",
}
PERCENT_AXIS = {"tickformat": ".3~%", "hoverformat": ".1%"}


def label_colours(labels: Sequence[str]) -> dict[str, str]:
    others = cycle(SERIES)
    return {label: _FIXED.get(label) or next(others) for label in labels}


def plot_text(text: str, limit: int = 40) -> str:
    return html.escape(clip(text, limit), quote=False)


def named_axis(names: Sequence[str], **settings: Any) -> dict[str, Any]:
    """Names at the positions 0, 1, 2..., so that Plotly neither merges them nor takes them for numbers or dates."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [plot_text(name, 24) for name in names]}
    return ticks | {"showgrid": False, "ticks": ""} | settings


def line(name: str, x: ArrayLike, y: ArrayLike, colour: str, **settings: Any) -> dict[str, Any]:
    across, up = np.asarray(x).tolist(), np.asarray(y).tolist()
    mode = "lines+markers" if len(across) <= 30 else "lines"
    return {
        "name": plot_text(name),
        "x": across,
        "y": up,
        "mode": mode,
        "line": {"color": colour, "width": 2},
    } | settings
