"""The shared task's scores, from a confusion matrix, and how far they can be trusted."""

import numpy as np
from numpy.typing import NDArray

from unspoken.core.model import Floats

Ints = NDArray[np.int64]
Doubles = NDArray[np.float64]


def confusion_matrix(gold: Ints, predicted: Ints, size: int) -> Ints:
    """Counts with a row for each gold label and a column for each predicted one."""
    return np.bincount(gold * size + predicted, minlength=size * size).reshape(size, size)


def label_scores(confusion: Ints) -> tuple[Doubles, Doubles, Doubles]:
    """Precision, recall and F1 of each label; 0 where undefined. All functions here take stacks of matrices too."""
    right = np.diagonal(confusion, axis1=-2, axis2=-1)
    gold, predicted = confusion.sum(axis=-1), confusion.sum(axis=-2)
    return right / np.maximum(predicted, 1), right / np.maximum(gold, 1), 2 * right / np.maximum(gold + predicted, 1)


def macro_average(scores: Doubles, confusion: Ints) -> Doubles:
    """The mean over gold labels. A label that is only ever predicted stays out of it."""
    is_gold = confusion.sum(axis=-1) > 0
    return (scores * is_gold).sum(axis=-1) / is_gold.sum(axis=-1)


def macro_f1(confusion: Ints) -> Doubles:
    return macro_average(label_scores(confusion)[2], confusion)


def accuracy(confusion: Ints) -> Doubles:
    return np.trace(confusion, axis1=-2, axis2=-1) / confusion.sum(axis=(-2, -1))


def resample(counts: Ints, rounds: int = 2000) -> Ints:
    """Bootstrap copies of a table of counts: the same as drawing its rows again, in time that ignores their number."""
    draws = np.random.default_rng(0).multinomial(counts.sum(), counts.ravel() / counts.sum(), size=rounds)
    return draws.reshape(rounds, *counts.shape)


def interval(samples: Doubles) -> tuple[float, float]:
    """The middle 95%."""
    low, high = np.percentile(samples, [2.5, 97.5])
    return float(low), float(high)


def calibration_bins(confidence: Floats, right: NDArray[np.bool_], bins: int = 10) -> tuple[Ints, Doubles, Doubles]:
    """Rows, mean confidence and accuracy in each equal-width bin of confidence that has rows."""
    index = np.minimum((confidence * bins).astype(np.int64), bins - 1)
    rows = np.bincount(index)
    used = rows > 0
    return rows[used], np.bincount(index, confidence)[used] / rows[used], np.bincount(index, right)[used] / rows[used]


def calibration_error(confidence: Floats, right: NDArray[np.bool_]) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy."""
    rows, claimed, reached = calibration_bins(confidence, right)
    return float(np.average(np.abs(claimed - reached), weights=rows))
