"""Training rows: texts with a probability for each label, and how they are split."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from unspoken.analysis.metrics import Ints
from unspoken.core.errors import UnspokenError
from unspoken.core.inputs import as_labelled
from unspoken.core.labels import label_indices
from unspoken.core.model import Floats
from unspoken.text.seen import text_hashes


@dataclass(frozen=True)
class Rows:
    texts: list[str]
    targets: Floats  # N x K: one-hot for gold labels, soft for a teacher's

    def take(self, rows: Ints) -> "Rows":
        return Rows([self.texts[row] for row in rows], self.targets[rows])

    def without(self, other: "Rows") -> "Rows":
        """The rows whose text is not in `other`."""
        return self.take(np.flatnonzero(~np.isin(text_hashes(self.texts), text_hashes(other.texts))))


def gold_rows(texts: Iterable[Any], gold: Iterable[Any], labels: Sequence[str]) -> Rows:
    texts, gold = as_labelled(texts, gold)
    rows = Rows(texts, np.eye(len(labels), dtype=np.float32)[label_indices(gold, labels)])
    return rows.take(np.flatnonzero([bool(text) for text in texts]))


def stratified_split(rows: Rows, share: float, seed: int) -> tuple[Rows, Rows]:
    """The rest, and `share` of each label's rows. Every label stays in the rest, and copies of a text stay together."""
    random = np.random.default_rng(seed)
    _, firsts, group = np.unique(text_hashes(rows.texts), return_index=True, return_inverse=True)
    label_of_group = rows.targets[firsts].argmax(axis=1)
    chosen = np.zeros(len(firsts), dtype=bool)
    for label in np.unique(label_of_group):
        groups = random.permutation(np.flatnonzero(label_of_group == label))
        chosen[groups[: min(max(1, round(share * len(groups))), len(groups) - 1)]] = True
    if not chosen.any():
        raise UnspokenError("There are too few rows: no label has two different texts. Is the label column right?")
    return rows.take(np.flatnonzero(~chosen[group])), rows.take(np.flatnonzero(chosen[group]))
