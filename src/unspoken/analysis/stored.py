"""The predictions that a file already holds, as a model's answers."""

from collections.abc import Sequence

import numpy as np

from unspoken.analysis.rows import Answers, positions
from unspoken.core.choice import allowed_labels, renormalised
from unspoken.core.errors import UnspokenError
from unspoken.core.labels import MAX_LABELS, UNSURE
from unspoken.core.records import Predictions


def stored_labels(stored: Predictions, source: str) -> list[str]:
    labels = [*stored.labels, *filter(None, dict.fromkeys(stored.prediction))]
    if len(set(labels)) > MAX_LABELS or ((stored.confidence < 0) | (stored.confidence > 1)).any():
        raise UnspokenError(f"{source}: prediction and confidence are not as `predict` writes them. Give --model.")
    return labels


def stored_answers(stored: Predictions, labels: Sequence[str], only: Sequence[str] | None, least: float) -> Answers:
    """A row that was unsure stays so, since the minimum confidence that made it so is unknown."""
    predicted, confidence, unsure = positions(stored.prediction, labels), stored.confidence, labels.index(UNSURE)
    if only is not None:
        if not stored.labels:
            raise UnspokenError("--only needs the p_ columns that `predict` writes, or a --model.")
        probabilities = renormalised(stored.probabilities, allowed_labels(only, stored.labels))
        confidence, best = probabilities.max(axis=1), positions(stored.labels, labels)[probabilities.argmax(axis=1)]
        predicted = np.where((predicted < unsure) & ~np.isnan(confidence), best, predicted)
    if least and np.isnan(confidence).all():
        raise UnspokenError("--min-confidence needs the confidence column that `predict` writes, or a --model.")
    return Answers("the file", np.where(confidence < least, unsure, predicted), confidence, None)
