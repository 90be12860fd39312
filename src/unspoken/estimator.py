"""A model as a scikit-learn classifier."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from unspoken import api
from unspoken.classifier import Classifier, load
from unspoken.core.errors import UnspokenError, needs_extra
from unspoken.core.folders import new_folder
from unspoken.core.inputs import as_list, as_texts
from unspoken.core.labels import label_indices, label_key

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import Tags
    from sklearn.utils.validation import check_is_fitted


class EmotionClassifier(ClassifierMixin, BaseEstimator):
    """Uses `model` (by default `fast`) as it is, choosing among the classes that `fit` saw.

    With `train=True`, `fit` trains a model as `unspoken.train` does, going on from `model` if one is given.
    `label_names` gives the label that each class stands for, where the classes are codes such as 0 and 1.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        train: bool = False,
        recipe: str | Path | None = None,
        settings: Mapping[str, Any] | None = None,
        label_names: Mapping[Any, str] | Sequence[str] | None = None,
        random_state: int = 0,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        self.model = model
        self.train = train
        self.recipe = recipe
        self.settings = settings
        self.label_names = label_names
        self.random_state = random_state
        self.threads = threads
        self.device = device

    def fit(self, X: Any, y: Any) -> Self:
        if not self.train and (self.recipe or self.settings):
            raise UnspokenError("A recipe and its settings are for training. Add train=True, or leave them out.")
        texts, gold = as_texts(_column(X)), as_list(_column(y), "labels")
        if len(texts) != len(gold):
            raise UnspokenError(f"There are {len(texts):,} texts but {len(gold):,} labels.")
        if None in gold:
            raise UnspokenError(f"Text {gold.index(None) + 1} has no label.")
        classes, codes, counts = np.unique(gold, return_inverse=True, return_counts=True)
        names = self._names(classes)
        files = self._trained(texts, [names[code] for code in codes]) if self.train else {}
        source = self.model or "fast"
        classifier = self._open(source, files)
        try:
            self._columns = label_indices(names, classifier.labels)
        except UnspokenError as error:
            raise UnspokenError(f"{error} Name the classes with label_names, or use train=True.") from None
        self._source, self._files = source, files
        self._classifier: Classifier | None = classifier
        self.classes_, self.class_prior_ = classes, counts / counts.sum()
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A column for each of `classes_`. An empty or unreadable text gets the classes' shares in `fit`."""
        check_is_fitted(self)
        self._classifier = self._classifier or self._open(self._source, self._files)
        only = [self._classifier.labels[column] for column in self._columns]
        probabilities = self._classifier.predict_proba(_column(X), only=only)[:, self._columns]
        probabilities = np.where(np.isnan(probabilities), self.class_prior_, probabilities)
        return probabilities / probabilities.sum(axis=1, keepdims=True)  # again, now in 64 bits

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def save(self, folder: str | Path) -> None:
        """Write the model that `fit` trained as a model folder."""
        check_is_fitted(self)
        if not self._files:
            raise UnspokenError("There is nothing to save: without train=True, the model is used as it is.")
        with new_folder(Path(folder)) as draft:
            _write(self._files, draft)

    def __getstate__(self) -> dict[str, Any]:
        return {name: None if name == "_classifier" else value for name, value in super().__getstate__().items()}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        return tags

    def _names(self, classes: NDArray[Any]) -> list[str]:
        given = self.label_names
        known = given if given is None or isinstance(given, Mapping) else dict(enumerate(given))
        if known is not None and (missing := [each for each in classes.tolist() if each not in known]):
            raise UnspokenError(f"label_names has no name for the class {missing[0]!r}.")
        names = [str(each if known is None else known[each]) for each in classes.tolist()]
        if len(names) < 2:
            raise UnspokenError(f"There must be at least two classes, but there are {len(names)}.")
        keys = [label_key(name) for name in names]
        if len(set(keys)) < len(keys):
            twins = [name for name, key in zip(names, keys, strict=True) if keys.count(key) > 1]
            raise UnspokenError(f"Several classes are spellings of one label: {twins[:6]}. Merge them first.")
        return names

    def _trained(self, texts: list[str], labels: list[str]) -> dict[Path, bytes]:
        """The model's files are held in memory, so that a pickle is whole and no folder outlives the call."""
        with tempfile.TemporaryDirectory(prefix="unspoken-") as scratch:
            out = Path(scratch, "model")
            api.train(
                texts, labels, out, recipe=self.recipe, settings=self.settings, seed=self.random_state, init=self.model
            )
            return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}

    def _open(self, source: str | Path, files: dict[Path, bytes]) -> Classifier:
        if not files:
            return load(source, threads=self.threads, device=self.device)
        with tempfile.TemporaryDirectory(prefix="unspoken-") as scratch:
            _write(files, Path(scratch))
            return load(Path(scratch), threads=self.threads, device=self.device)


def _column(values: Any) -> Any:
    """A table of one column, as a `ColumnTransformer` hands it over, is that column."""
    return np.asarray(values)[:, 0] if getattr(values, "shape", ())[1:] == (1,) else values


def _write(files: dict[Path, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
