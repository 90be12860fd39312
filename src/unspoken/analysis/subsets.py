"""Which subset of some models makes the best ensemble, and how well that choice holds on other rows."""

from itertools import combinations

import msgspec
import numpy as np

from unspoken.analysis.metrics import Doubles, Ints, confusion_matrix, macro_f1
from unspoken.core.model import Floats

SELECTION_FILE = "selection.json"
MAX_EXHAUSTIVE = 12  # members, which make 4,095 subsets; past it the search is greedy
FOLDS = 5
_BATCH_NUMBERS = 2_000_000

Subset = tuple[int, ...]


class SizeScores(msgspec.Struct, frozen=True):
    """Over the subsets of one size that were tried."""

    size: int
    best: float
    mean: float
    worst: float


class Selection(msgspec.Struct, frozen=True):
    """All scores are macro-F1, from 0 to 1."""

    members: list[str]
    chosen: list[int]  # positions in `members`
    score: float  # on the rows that chose the subset, so a little hopeful
    cross_validated: float  # each fold is predicted by the subset that the other folds choose
    by_size: list[SizeScores]


def select(members: list[str], probabilities: Floats, gold: Ints, groups: Ints) -> Selection:
    """Choose from probabilities, members x rows x labels, with NaN where a member has no answer.

    `groups` numbers the distinct texts from 0, so that copies of a text share a fold.
    """
    probabilities = np.nan_to_num(probabilities)
    folds = groups % FOLDS
    if len(members) <= MAX_EXHAUSTIVE:
        subsets = [each for size in range(len(members)) for each in combinations(range(len(members)), size + 1)]
        searches = [(subsets, scores) for scores in _scores(subsets, probabilities, gold, folds).T]
    else:
        searches = [_greedy(probabilities, gold, folds, part) for part in range(FOLDS + 1)]
    # Subsets come in order of size, so the smallest wins a tie.
    *winners, chosen = (tried[scores.argmax()] for tried, scores in searches)
    held_out = _predictions(winners, probabilities)[folds, np.arange(len(gold))]

    subsets, scores = searches[FOLDS]
    sizes = np.array([len(subset) for subset in subsets])
    by_size = {size: scores[sizes == size] for size in range(1, len(members) + 1)}
    return Selection(
        members=members,
        chosen=sorted(chosen),
        score=float(scores.max()),
        cross_validated=float(macro_f1(confusion_matrix(gold, held_out, probabilities.shape[2] + 1))),
        by_size=[SizeScores(size, float(x.max()), float(x.mean()), float(x.min())) for size, x in by_size.items()],
    )


def _greedy(probabilities: Floats, gold: Ints, folds: Ints, part: int) -> tuple[list[Subset], Doubles]:
    """Add the member that helps most until all are in. Returns every subset that was tried, and its score."""
    tried: list[Subset] = []
    scores = []
    best: Subset = ()
    while step := [(*best, member) for member in range(len(probabilities)) if member not in best]:
        tried += step
        scores.append(_scores(step, probabilities, gold, folds)[:, part])
        best = step[scores[-1].argmax()]
    return tried, np.concatenate(scores)


def _scores(subsets: list[Subset], probabilities: Floats, gold: Ints, folds: Ints) -> Doubles:
    """Macro-F1, subsets x parts. Part f is every fold but f, so the last part, FOLDS, is all rows."""
    size = probabilities.shape[2] + 1
    shape = (FOLDS + 1, size, size)
    batch = max(1, _BATCH_NUMBERS // max(len(gold) * size, FOLDS * size * size))
    scores = []
    for start in range(0, len(subsets), batch):
        predicted = _predictions(subsets[start : start + batch], probabilities)
        cells = np.ravel_multi_index((folds, gold, predicted), shape)
        by_fold = np.array([np.bincount(row, minlength=np.prod(shape)).reshape(shape) for row in cells])
        scores.append(macro_f1(by_fold.sum(axis=1, keepdims=True) - by_fold))
    return np.concatenate(scores)


def _predictions(subsets: list[Subset], probabilities: Floats) -> Ints:
    """The label with the highest mean, subsets x rows; one past the last label where no member has an answer."""
    included = np.zeros((len(subsets), len(probabilities)), dtype=np.float32)
    for row, subset in zip(included, subsets, strict=True):
        row[list(subset)] = 1
    answered = included @ probabilities.sum(axis=2) > 0
    return np.where(answered, np.tensordot(included, probabilities, 1).argmax(axis=2), probabilities.shape[2])
