"""Shortcuts in labelled data: patterns around the blank, and tokens, that nearly fix the label."""

from dataclasses import dataclass

import numpy as np

from unspoken.analysis import metrics
from unspoken.analysis.estimates import ALPHA, evidence
from unspoken.analysis.features import Features
from unspoken.analysis.metrics import Ints
from unspoken.analysis.rows import Rows

MIN_TEXTS = 5
MIN_LEAD = 0.75  # how much of the way from the label's overall share to 100% a shortcut must go
_MAX_OVERLAP = 0.5  # with the shortcuts above it, past which it only says the same again


@dataclass(frozen=True)
class Artefact:
    name: str
    kind: str
    label: int
    rows: Ints
    hits: int  # of those rows, the ones with the label


def find_artefacts(rows: Rows, features: Features, limit: int = 20) -> list[Artefact]:
    """The strongest first. A repeated text counts once as evidence, so that a retweet is no shortcut."""
    distinct = np.zeros(len(rows), dtype=bool)
    distinct[list({text: row for row, text in enumerate(rows.texts)}.values())] = True
    once, gold = features.take(distinct), rows.gold[distinct]
    feature, label, hits = once.by_label(gold)
    totals, overall = once.counts[feature], (np.bincount(gold) / len(gold))[label]
    strength = evidence(hits, totals, overall)
    tested = totals >= MIN_TEXTS
    beyond_chance = strength > np.log(max(tested.sum(), 1) / ALPHA)
    strong = np.flatnonzero(tested & beyond_chance & (hits / totals >= overall + MIN_LEAD * (1 - overall)))

    found: list[Artefact] = []
    covered = np.zeros(len(rows), dtype=bool)
    for pair in sorted(strong, key=lambda pair: (-strength[pair], *_plainness(features, int(feature[pair])))):
        where = features.rows_with(feature[pair])
        if covered[where].mean() <= _MAX_OVERLAP and len(found) < limit:
            covered[where] = True
            name, kind = features.names[feature[pair]], str(features.kinds[feature[pair]])
            found.append(Artefact(name, kind, int(label[pair]), where, int((rows.gold[where] == label[pair]).sum())))
    return found


def _plainness(features: Features, feature: int) -> tuple[bool, int]:
    """Among equals, a pattern says more than a token, and a short one more than a long one."""
    return features.kinds[feature] != "pattern", len(features.names[feature])


def scores_without(rows: Rows, left_out: Ints) -> tuple[float, float] | tuple[None, None]:
    """Accuracy and macro-F1 on the other rows, if there are any."""
    rest = rows.confusion() - rows.confusion(left_out)
    return (float(metrics.accuracy(rest)), float(metrics.macro_f1(rest))) if rest.any() else (None, None)
