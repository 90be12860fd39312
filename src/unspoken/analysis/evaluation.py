"""Predictions and gold labels to everything that `evaluate` reports."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from unspoken.analysis import metrics
from unspoken.core.labels import label_indices, order_labels
from unspoken.core.model import Floats

NO_PREDICTION = "(none)"


class LabelScore(msgspec.Struct, frozen=True):
    tp: int
    fp: int
    fn: int
    precision: float
    recall: float
    f1: float


class Evaluation(msgspec.Struct, frozen=True, kw_only=True):
    """Scores run from 0 to 1. With one label a row, micro precision, recall and F1 all equal `accuracy`."""

    rows: int
    accuracy: float
    macro_f1: float
    macro_f1_interval: tuple[float, float]  # 95%, by bootstrap
    macro_precision: float
    macro_recall: float
    labels: tuple[str, ...]
    per_label: dict[str, LabelScore]
    confusion: list[list[int]]  # gold down, predicted across, both in the order of `labels`
    calibration_error: float | None = None
    seen_rows: int | None = None  # rows that the model was trained on; unknown for a file of predictions
    unseen: "Evaluation | None" = None  # the other rows alone, where some were seen and some not


def score(
    gold: Sequence[str],
    predicted: Sequence[str | None],
    confidence: Floats | None = None,
    seen: NDArray[np.bool_] | None = None,
) -> Evaluation:
    """A row with no prediction, or an `unsure` one, counts as an error."""
    guesses = [label or NO_PREDICTION for label in predicted]
    labels = order_labels([*gold, *guesses])
    truth, guess = label_indices(gold, labels), label_indices(guesses, labels)
    confusion = metrics.confusion_matrix(truth, guess, len(labels))
    precision, recall, f1 = metrics.label_scores(confusion)
    tp = confusion.diagonal()
    columns = (tp, confusion.sum(axis=0) - tp, confusion.sum(axis=1) - tp, precision, recall, f1)

    calibration_error = unseen = None
    if confidence is not None and (answered := ~np.isnan(confidence)).any():
        calibration_error = metrics.calibration_error(confidence[answered], (truth == guess)[answered])
    if seen is not None and 0 < seen.sum() < len(seen):
        rest = np.flatnonzero(~seen).tolist()
        unseen = score(
            [gold[row] for row in rest],
            [guesses[row] for row in rest],
            None if confidence is None else confidence[rest],
        )
    rounds = int(np.clip(2e7 // confusion.size, 20, 2000))  # fewer for hundreds of labels, to bound the memory
    return Evaluation(
        rows=len(gold),
        accuracy=float(metrics.accuracy(confusion)),
        macro_f1=float(metrics.macro_f1(confusion)),
        macro_f1_interval=metrics.interval(metrics.macro_f1(metrics.resample(confusion, rounds))),
        macro_precision=float(metrics.macro_average(precision, confusion)),
        macro_recall=float(metrics.macro_average(recall, confusion)),
        labels=labels,
        per_label={label: LabelScore(*(column[row].item() for column in columns)) for row, label in enumerate(labels)},
        confusion=confusion.tolist(),
        calibration_error=calibration_error,
        seen_rows=None if seen is None else int(seen.sum()),
        unseen=unseen,
    )
