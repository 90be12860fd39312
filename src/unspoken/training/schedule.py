"""Which rows come when, and at what learning rate: pure functions, so that a run can resume at any step."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from unspoken.analysis.metrics import Ints
from unspoken.training.recipes import Recipe

PLATEAU_FLOOR = 1e-5  # a plateau schedule ends the run below this rate
_BATCHES_A_POOL = 50


def epoch_count(recipe: Recipe, steps_an_epoch: int) -> int:
    return min(math.ceil(200 / steps_an_epoch), 10) if recipe.epochs == "auto" else recipe.epochs


def learning_rate(recipe: Recipe, step: int, steps: int, dev_accuracies: Sequence[float]) -> float:
    """The rate at `step`, counted from 0, given the dev accuracy after each epoch so far."""
    match recipe.schedule:
        case "linear":
            warmup = max(1, round(0.06 * steps))
            share = min((step + 1) / warmup, (steps - step) / max(1, steps - warmup))
        case "slanted":  # the paper's; the bounds keep it defined and positive for a handful of steps
            cut = max(1, steps // 10)
            progress = step / cut if step < cut else max(0.0, 1 - (step - cut) / (9 * cut))
            share = (1 + 31 * progress) / 32
        case "plateau":
            share = 0.2 ** sum(after < before for before, after in pairwise(dev_accuracies))
    return recipe.learning_rate * share


def sorted_batches(rows: Ints, lengths: Ints, size: int) -> list[Ints]:
    rows = rows[np.argsort(lengths[rows], kind="stable")]
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def shuffled_batches(lengths: Ints, size: int, seed: int, epoch: int) -> list[Ints]:
    """Every row once. Rows of like length share a batch, within pools small enough to differ in each epoch."""
    random = np.random.default_rng([seed, epoch])
    rows, pool = random.permutation(len(lengths)), size * _BATCHES_A_POOL
    batches = [
        batch for start in range(0, len(rows), pool) for batch in sorted_batches(rows[start:][:pool], lengths, size)
    ]
    return [batches[index] for index in random.permutation(len(batches))]
