"""What a classifier returns."""

from dataclasses import dataclass

from unspoken.core.model import Floats


@dataclass(frozen=True, slots=True)
class Prediction:
    """The answer for one text.

    An empty text has no label. A text in a script that the model cannot read is `unsure`. Neither has a confidence
    or probabilities. A text below `min_confidence` is `unsure` and keeps both.
    """

    label: str | None
    confidence: float | None
    probabilities: dict[str, float]


@dataclass(frozen=True, slots=True)
class Predictions:
    """The same answers for many texts, as columns. NaN stands where a `Prediction` has nothing."""

    labels: tuple[str, ...]
    prediction: list[str | None]
    confidence: Floats  # N
    probabilities: Floats  # N x K, in the order of `labels`

    def records(self) -> list[Prediction]:
        rows = zip(self.prediction, self.confidence.tolist(), self.probabilities.tolist(), strict=True)
        return [
            Prediction(label, confidence, dict(zip(self.labels, row, strict=True)))
            if confidence >= 0  # not NaN
            else Prediction(label, None, {})
            for label, confidence, row in rows
        ]
