"""The classifier that users hold: any model folder, behind one set of rules for nulls, scripts and choices."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from unspoken.core.choice import allowed_labels, renormalised
from unspoken.core.errors import UnspokenError
from unspoken.core.inputs import as_texts
from unspoken.core.labels import UNSURE
from unspoken.core.manifest import read_manifest
from unspoken.core.model import Embedder, Floats
from unspoken.core.records import Prediction, Predictions
from unspoken.loading import find_folder, open_model
from unspoken.text.script import mostly_other_script
from unspoken.text.seen import Hashes, read_seen, text_hashes

if TYPE_CHECKING:
    from unspoken.analysis.explanation import Explanation

Texts = Iterable[str | None]


class Classifier:
    """Made by `load`. Thread-safe, and can be sent to worker processes, which open the same folder."""

    def __init__(self, folder: Path, *, threads: int | None = None, device: str = "cpu") -> None:
        self.folder = folder.resolve()
        self.manifest = read_manifest(folder)
        self.labels = list(self.manifest.labels)
        self._model = open_model(self.folder, threads=threads, device=device)
        self._reopen = partial(Classifier, self.folder, threads=threads, device=device)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reopen, ()

    def __repr__(self) -> str:
        return f"Classifier({str(self.folder)!r}, labels={self.labels})"

    def predict(
        self, texts: Texts, *, only: Sequence[str] | None = None, min_confidence: float = 0.0
    ) -> list[Prediction]:
        """A record for each text. `only` limits the choice of labels; below `min_confidence` the label is `unsure`."""
        return self.predict_columns(texts, only=only, min_confidence=min_confidence).records()

    def predict_columns(
        self, texts: Texts, *, only: Sequence[str] | None = None, min_confidence: float = 0.0
    ) -> Predictions:
        """What `predict` gives, as columns."""
        if not 0 <= min_confidence <= 1:
            raise UnspokenError(f"The minimum confidence must be between 0 and 1, not {min_confidence}.")
        checked = as_texts(texts)
        probabilities = self._probabilities(checked, only)
        confidence = probabilities.max(axis=1)
        rows = zip(checked, probabilities.argmax(axis=1).tolist(), (confidence >= min_confidence).tolist(), strict=True)
        prediction = [self.labels[best] if sure else UNSURE if text else None for text, best, sure in rows]
        return Predictions(tuple(self.labels), prediction, confidence, probabilities)

    def predict_proba(self, texts: Texts, *, only: Sequence[str] | None = None) -> Floats:
        """An N x K array in the order of `labels`. The row of an empty or unreadable text is NaN."""
        return self._probabilities(as_texts(texts), only)

    def predict_frame(self, texts: Texts, *, only: Sequence[str] | None = None, min_confidence: float = 0.0) -> Any:
        """What `predict` gives, as a dataframe: in pandas, with the same index, for a pandas series, else in Polars."""
        from unspoken.tables.frames import prediction_frame

        return prediction_frame(self.predict_columns(texts, only=only, min_confidence=min_confidence), like=texts)

    def explain(
        self, text: str | None, *, label: str | None = None, only: Sequence[str] | None = None
    ) -> "Explanation":
        """Which tokens of one text speak for and against `label`, by default the predicted one."""
        from unspoken.analysis.explanation import explain

        if not isinstance(text, str) and isinstance(text, Iterable):
            raise UnspokenError(f"Expected one text to explain, but got a {type(text).__name__}. Call it on each.")
        choices = len(self.labels) if only is None else int(allowed_labels(only, self.labels).sum())
        return explain(as_texts([text])[0], partial(self.predict_columns, only=only), label, choices)

    @property
    def can_embed(self) -> bool:
        return isinstance(self._model, Embedder)

    def embed(self, texts: Texts) -> Floats:
        """The sentence vector from which each label is read. The row of an empty or unreadable text is NaN."""
        if not isinstance(self._model, Embedder):
            raise UnspokenError(f"{self.folder} is of the kind '{self.manifest.kind}', which has no sentence vectors.")
        return self._each_once(as_texts(texts), self._model.embed)

    def seen(self, texts: Texts) -> NDArray[np.bool_]:
        """Whether each text was among the model's training rows."""
        return np.isin(text_hashes(as_texts(texts)), self.seen_hashes())

    def seen_hashes(self) -> Hashes:
        return read_seen(self.folder)

    def _probabilities(self, texts: list[str], only: Sequence[str] | None) -> Floats:
        if only is None:
            return self._each_once(texts, self._model.predict_proba)
        allowed = allowed_labels(only, self.labels)
        return renormalised(self._each_once(texts, self._model.predict_proba), allowed)

    def _each_once(self, texts: list[str], compute: Callable[[Sequence[str]], Floats]) -> Floats:
        latin_only = self.manifest.text.latin_only
        readable = [text for text in dict.fromkeys(texts) if text and not (latin_only and mostly_other_script(text))]
        rows = compute(readable or ["."])  # with nothing to read, a stand-in still gives the width
        position = {text: row for row, text in enumerate(readable)}
        rows = np.vstack([rows, np.full_like(rows[:1], np.nan)])
        return rows[[position.get(text, -1) for text in texts]]


def load(model: str | Path = "fast", *, threads: int | None = None, device: str = "cpu") -> Classifier:
    """Open `fast`, `accurate` or a model folder. `threads` defaults to the CPUs that this process may use."""
    return Classifier(find_folder(model), threads=threads, device=device)
