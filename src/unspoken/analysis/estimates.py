"""Shares and differences with 95% intervals, and tests of whether they are more than noise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, rel_entr

from unspoken.analysis import metrics
from unspoken.analysis.metrics import Doubles, Ints
from unspoken.analysis.rows import Bools

ALPHA = 0.05
_Z = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def share(hits: int, total: int) -> Estimate | None:
    """With Wilson's interval, which stays honest for a few rows and near 0 or 1."""
    if not total:
        return None
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    margin = _Z * (hits * (total - hits) / total + _Z**2 / 4) ** 0.5 / (total + _Z**2)
    return Estimate(hits / total, max(centre - margin, 0), min(centre + margin, 1))


def f1(tp: int, fp: int, fn: int) -> Estimate | None:
    """F1 is 2J / (1 + J) for the share J = TP / (TP + FP + FN), so J's interval carries over."""
    jaccard = share(tp, tp + fp + fn)
    return jaccard and Estimate(*(2 * each / (1 + each) for each in jaccard))


def paired_change(before: Bools, after: Bools) -> tuple[Estimate, float]:
    """The change in accuracy on the same rows, with Agresti and Min's interval and McNemar's exact p-value."""
    gained, lost, padded = int((after & ~before).sum()), int((before & ~after).sum()), len(before) + 2
    centre = (gained - lost) / padded
    margin = _Z * (gained + lost + 1 - (gained - lost) ** 2 / padded) ** 0.5 / padded
    p = min(1.0, 2 * float(bdtr(min(gained, lost), gained + lost, 0.5)))
    return Estimate((gained - lost) / len(before), max(centre - margin, -1), min(centre + margin, 1)), p


def paired_f1_change(gold: Ints, before: Ints, after: Ints, size: int) -> Estimate:
    """The change in macro-F1, by a bootstrap that draws the same rows for both."""
    (truth, *guesses), counts = np.unique([gold, before, after], axis=1, return_counts=True)

    def change(weights: Ints) -> float:
        first, second = (np.bincount(truth * size + guess, weights, size * size) for guess in guesses)
        scores = metrics.macro_f1(np.reshape([first, second], (2, size, size)).astype(np.int64))
        return float(scores[1] - scores[0])

    rounds = int(np.clip(2e7 // max(size * size, len(counts)), 100, 2000))
    draws = np.array([change(weights) for weights in metrics.resample(counts, rounds)])
    return Estimate(change(counts), *metrics.interval(draws))


def holm(p_values: ArrayLike) -> Doubles:
    """P-values corrected for the number of tests."""
    raw = np.asarray(p_values, dtype=np.float64)
    order = np.argsort(raw)
    corrected = np.empty_like(raw)
    corrected[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(corrected, 1)


def evidence(hits: Ints, totals: Ints, expected: Doubles) -> Doubles:
    """How far hits lie above an expected share. Chance gives as many with a probability under exp(-evidence)."""
    found = hits / totals
    return np.where(found > expected, totals * (rel_entr(found, expected) + rel_entr(1 - found, 1 - expected)), 0)
