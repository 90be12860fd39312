"""The answers so far, kept beside an output so that a broken-off job does not start over.

Each record is sealed with a hash of the job, the batch's texts and the record itself. So another model, an edited
input and a half-written record are all one case: the seal does not match, and scoring goes on from there.
"""

import hashlib
import struct
from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np

from unspoken.core.records import Predictions

Predict = Callable[[list[str]], Predictions]

_HEAD = struct.Struct("<I32s")  # the record's length and its seal


class Journal:
    def __init__(self, path: Path, job: str, predict: Predict) -> None:
        self.resumed = 0  # rows that did not need the model
        self._path = path
        self._job = job
        self._predict = predict
        self._offset = 0

    def predict(self, texts: list[str]) -> Predictions:
        with self._path.open("a+b") as file:
            file.seek(self._offset)
            length, seal = _HEAD.unpack(file.read(_HEAD.size).ljust(_HEAD.size, b"\0"))
            record = file.read(min(length, self._path.stat().st_size))
            if seal == self._seal(texts, record):
                self.resumed += len(texts)
            else:
                file.truncate(self._offset)
                answers = self._predict(texts)
                scores = answers.probabilities.astype("<f4").tobytes()
                record = msgspec.msgpack.encode((answers.labels, answers.prediction, scores))
                file.write(_HEAD.pack(len(record), self._seal(texts, record)) + record)
        self._offset += _HEAD.size + len(record)
        labels, prediction, scores = msgspec.msgpack.decode(record)
        probabilities = np.frombuffer(scores, "<f4").reshape(len(texts), len(labels))
        return Predictions(tuple(labels), prediction, probabilities.max(axis=1), probabilities)

    def _seal(self, texts: list[str], record: bytes) -> bytes:
        seal = hashlib.sha256(record)
        for text in (self._job, *texts):
            seal.update(text.encode(errors="surrogatepass") + b"\xff")  # a byte that UTF-8 never has
        return seal.digest()


def folder_state(folder: Path) -> str:
    """Changes when any file of a model folder does."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return repr([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files])
