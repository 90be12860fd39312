"""Texts with their gold labels and each model's answers, as the analyses take them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unspoken.analysis import metrics
from unspoken.analysis.evaluation import NO_PREDICTION, Evaluation, score
from unspoken.analysis.metrics import Ints
from unspoken.core.labels import UNSURE, label_indices
from unspoken.core.model import Floats

Bools = NDArray[np.bool_]
NO_GOLD = -1


@dataclass(frozen=True)
class Answers:
    name: str
    predicted: Ints  # positions in `Rows.labels`
    confidence: Floats  # NaN where there is none
    seen: Bools | None  # whether the model was trained on the row; unknown for predictions from a file


@dataclass(frozen=True)
class Rows:
    texts: Sequence[str]
    numbers: Ints  # as the user sees them in the file
    labels: tuple[str, ...]  # the last two are always UNSURE and NO_PREDICTION
    gold: Ints  # positions in `labels`, or NO_GOLD
    models: Sequence[Answers]  # what is not a comparison is about the first

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def predicted(self) -> Ints:
        return self.models[0].predicted

    @property
    def confidence(self) -> Floats:
        return self.models[0].confidence

    @cached_property
    def right(self) -> Bools:
        return self.gold == self.predicted

    @property
    def answered(self) -> Bools:
        return self.predicted < self.labels.index(UNSURE)

    @property
    def has_text(self) -> Bools:
        return np.array([bool(text) for text in self.texts], dtype=bool)

    def take(self, kept: Bools) -> "Rows":
        models = [
            Answers(
                each.name, each.predicted[kept], each.confidence[kept], None if each.seen is None else each.seen[kept]
            )
            for each in self.models
        ]
        texts = [self.texts[row] for row in np.flatnonzero(kept).tolist()]
        return replace(self, texts=texts, numbers=self.numbers[kept], gold=self.gold[kept], models=models)

    def confusion(self, kept: Ints | slice = slice(None)) -> Ints:
        return metrics.confusion_matrix(self.gold[kept], self.predicted[kept], len(self.labels))

    def evaluation(self, model: Answers) -> Evaluation:
        names = np.array(self.labels, dtype=object)
        confidence = np.where(model.predicted < self.labels.index(UNSURE), model.confidence, np.float32("nan"))
        return score(names[self.gold].tolist(), names[model.predicted].tolist(), confidence, model.seen)

    def surest(self, among: Bools | Ints, limit: int, *, reverse: bool = False) -> list[int]:
        """The rows of highest confidence, or of lowest, with each text once."""
        rows = np.flatnonzero(among) if among.dtype == bool else among
        found: dict[str, int] = {}
        for row in rows[np.argsort(self.confidence[rows] * (1 if reverse else -1), kind="stable")].tolist():
            found.setdefault(self.texts[row], row)
            if len(found) == limit:
                break
        return list(found.values())


def with_no_answer(labels: Sequence[str]) -> tuple[str, ...]:
    return (*(label for label in labels if label not in (UNSURE, NO_PREDICTION)), UNSURE, NO_PREDICTION)


def positions(names: Sequence[str | None], labels: Sequence[str]) -> Ints:
    return label_indices([name or NO_PREDICTION for name in names], labels)
