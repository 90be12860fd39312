"""What emoji and hashtags do for a model: the same texts, scored again without them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from unspoken.analysis.estimates import Estimate, holm, paired_change
from unspoken.analysis.features import Features, Kind, without
from unspoken.analysis.metrics import Ints
from unspoken.analysis.rows import Rows

Predict = Callable[[Sequence[str]], Ints]  # to positions in `Rows.labels`
MIN_ROWS = 5


@dataclass(frozen=True)
class Target:
    name: str | None  # None for all tokens of the kind at once
    tokens: set[str]
    rows: Ints


@dataclass(frozen=True)
class Effect:
    accuracy: float  # once removed
    change: Estimate
    p: float  # corrected for the number of targets


def frequent_targets(features: Features, kind: Kind, limit: int = 20) -> list[Target]:
    """All tokens of the kind together, then each of the most frequent."""
    every = {features.names[feature] for feature in np.flatnonzero(features.kinds == kind)}
    return [Target(None, every, np.flatnonzero(features.holds(kind)))] + [
        Target(features.names[feature], {features.names[feature]}, features.rows_with(feature))
        for feature in features.most_frequent(kind, limit, MIN_ROWS)
    ]


def removal_effects(rows: Rows, targets: Sequence[Target], predict: Predict) -> list[Effect]:
    # One call for all, since a text with a single emoji is the same without it as without all.
    predicted = predict([without(rows.texts[row], target.tokens) for target in targets for row in target.rows])
    parts = np.split(predicted, np.cumsum([len(target.rows) for target in targets])[:-1])
    after = [part == rows.gold[target.rows] for part, target in zip(parts, targets, strict=True)]
    changes = [paired_change(rows.right[target.rows], right) for target, right in zip(targets, after, strict=True)]
    corrected = holm([p for _, p in changes]).tolist()
    return [
        Effect(float(right.mean()), change, p) for right, (change, _), p in zip(after, changes, corrected, strict=True)
    ]
