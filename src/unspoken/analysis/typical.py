"""The words, emoji and hashtags that set the texts of one label apart from the others."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from unspoken.analysis.estimates import evidence
from unspoken.analysis.features import Features
from unspoken.analysis.metrics import Ints

LIMITS = {"word": 12, "emoji": 6, "hashtag": 4}
MIN_TEXTS = 3
MIN_RATIO = 2  # in a large file, far slighter leanings are beyond chance
_STOP_WORD_RATIO = 6  # keeps out "it" and "will", but not "alone" and "bill", which are on the same list
_MIN_EVIDENCE = 4


@dataclass(frozen=True)
class Typical:
    name: str
    kind: str
    texts: int
    ratio: float  # how many times as common as under the other labels


def typical_tokens(features: Features, labels: Ints) -> dict[int, list[Typical]]:
    """For each label, the clearest first."""
    feature, label, hits = features.by_label(labels)
    totals, sizes = features.counts[feature], np.bincount(labels)[label]
    ratio = hits / sizes * (len(labels) - sizes) / (totals - hits + 0.5)  # the half keeps it finite
    strength = evidence(hits, totals, sizes / len(labels))
    kept = np.flatnonzero((hits >= MIN_TEXTS) & (ratio >= MIN_RATIO) & (strength >= _MIN_EVIDENCE))
    found: dict[int, list[Typical]] = defaultdict(list)
    for pair in kept[np.argsort(-strength[kept], kind="stable")]:
        if features.names[feature[pair]] in ENGLISH_STOP_WORDS and ratio[pair] < _STOP_WORD_RATIO:
            continue
        kind, chosen = str(features.kinds[feature[pair]]), found[int(label[pair])]
        if sum(each.kind == kind for each in chosen) < LIMITS.get(kind, 0):
            chosen.append(Typical(features.names[feature[pair]], kind, int(hits[pair]), float(ratio[pair])))
    return found
