"""Frozen features at prediction time, shared by the open models that have the same embedder, as an ensemble's do."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from weakref import WeakValueDictionary

from torch import Tensor

from unspoken.training.iiidyt.embedder import Frozen
from unspoken.training.iiidyt.sentences import Sentence

_MAX_KEPT_BYTES = 2**29


class LiveFeatures:
    """Keeps the features of the latest texts in memory, as far as they fit, for the next model that is given them."""

    def __init__(self, embedder: Frozen) -> None:
        embedder.embed([["."]])  # reads the weights now, so that a failure comes before any output
        self._embedder, self._lock = embedder, Lock()
        self._kept: dict[tuple[str, ...], Tensor] = {}
        self._texts = self._bytes = 0

    @contextmanager
    def turn(self, texts: Sequence[str]) -> Iterator[None]:
        """Sole use of the embedder, for the sentences of these texts."""
        with self._lock:
            if (given := hash(tuple(texts))) != self._texts:
                self._texts, self._kept, self._bytes = given, {}, 0
            yield

    def features(self, sentences: Sequence[Sentence]) -> list[Tensor]:
        keys = [tuple(self._embedder.words(sentence)) for sentence in sentences]
        missing = [key for key in dict.fromkeys(keys) if key not in self._kept]
        fresh = dict(zip(missing, self._embedder.embed(list(map(list, missing))), strict=True))
        if self._bytes < _MAX_KEPT_BYTES:
            self._kept |= fresh
            self._bytes += sum(rows.nbytes for rows in fresh.values())
        return [fresh[key] if key in fresh else self._kept[key] for key in keys]


_OPEN: WeakValueDictionary[object, LiveFeatures] = WeakValueDictionary()


def live_features(embedder: Frozen, layers: tuple[int, ...], device: str) -> LiveFeatures:
    key = embedder.base, layers, device
    return _OPEN.get(key) or _OPEN.setdefault(key, LiveFeatures(embedder))
