"""Label names, and how users' spellings of them are matched."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from unspoken.core.errors import UnspokenError

EMOTIONS = ("anger", "disgust", "fear", "joy", "sad", "surprise")
NEUTRAL = "neutral"
UNSURE = "unsure"
MAX_LABELS = 1000


def label_key(label: str) -> str:
    """What two spellings of one label have in common."""
    key = label.strip().casefold()
    return "sad" if key == "sadness" else key


def order_labels(labels: Iterable[str]) -> tuple[str, ...]:
    """The distinct labels: ours first, in the shared task's order, then others sorted, as most often spelt."""
    ours = (*EMOTIONS, NEUTRAL)
    spellings: dict[str, str] = {}
    for label, _ in Counter(labels).most_common():
        spellings.setdefault(label_key(label), label.strip())
    return (*(key for key in ours if key in spellings), *(spellings[key] for key in sorted(spellings.keys() - ours)))


def label_indices(names: Sequence[str], labels: Sequence[str]) -> NDArray[np.int64]:
    """The position in `labels` of each name. Names that are not there are an error."""
    positions = {label_key(label): position for position, label in enumerate(labels)}
    found = {name: positions.get(label_key(name)) for name in dict.fromkeys(names)}
    if unknown := [repr(name[:40]) for name, position in found.items() if position is None]:
        listed = ", ".join(unknown[:5]) + (f" and {len(unknown) - 5} more" if len(unknown) > 5 else "")
        raise UnspokenError(f"Unknown label {listed}. The labels are: {', '.join(labels)}.")
    return np.array([found[name] for name in names], dtype=np.int64)
