"""What every kind of model offers."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Model(Protocol):
    """Ordered labels; texts in, probabilities out. Safe to call from several threads.

    `Classifier` stands in front, so a model always gets at least one text, and never an empty one.
    """

    labels: tuple[str, ...]

    def predict_proba(self, texts: Sequence[str]) -> Floats: ...


@runtime_checkable
class Embedder(Protocol):
    """A model that also has sentence vectors."""

    def embed(self, texts: Sequence[str]) -> Floats: ...


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
