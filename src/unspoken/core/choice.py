"""`only`: limiting the choice to some of a model's labels."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from unspoken.core.errors import UnspokenError
from unspoken.core.inputs import as_labels
from unspoken.core.labels import label_indices, label_key
from unspoken.core.model import Floats


def allowed_labels(only: Sequence[str], labels: Sequence[str]) -> NDArray[np.bool_]:
    """Whether each of `labels` may be chosen."""
    allowed = np.isin(range(len(labels)), label_indices(as_labels(only), labels))
    if allowed.sum() < 2:
        raise UnspokenError("--only needs at least two labels to choose from.")
    return allowed


def renormalised(probabilities: Floats, allowed: NDArray[np.bool_]) -> Floats:
    # The floor keeps the sum above zero where all allowed labels have underflowed.
    kept = np.maximum(probabilities, np.float32(1e-30)) * allowed
    return kept / kept.sum(axis=1, keepdims=True)


def require_gold_allowed(gold: Iterable[str], only: Sequence[str], labels: Sequence[str]) -> None:
    allowed_labels(only, labels)
    if outside := set(map(label_key, gold)) - set(map(label_key, only)):
        raise UnspokenError(f"--only leaves out the gold label {', '.join(sorted(outside))}. Add it, or drop its rows.")
