"""A cloze model folder as a model."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from unspoken.core.labels import NEUTRAL
from unspoken.core.manifest import Manifest
from unspoken.core.model import Floats, softmax
from unspoken.runtime.session import Session
from unspoken.runtime.windows import TOKENIZER_FILE, Framer, Window
from unspoken.text.blank import ruled_out

_CHARACTERS_A_CHUNK = 1_000_000  # bounds the pieces held at once


class ClozeModel:
    def __init__(self, folder: Path, manifest: Manifest, *, threads: int | None, device: str) -> None:
        self.labels = manifest.labels
        self._temperature = np.float32(manifest.temperature)
        self._never_at_blank = manifest.text.never_at_blank
        self._framer = Framer(Tokenizer.from_file(str(folder / TOKENIZER_FILE)), manifest.text)
        self._session = Session(folder, threads=threads, device=device)

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        chunks = []
        for chunk in _chunks(texts):
            logits, counts = self._run("logits", chunk)
            logits[ruled_out(chunk, self.labels, self._never_at_blank).repeat(counts, axis=0)] = -np.inf
            windows, starts = softmax(logits / self._temperature), np.cumsum(counts) - counts
            probabilities = windows[starts]
            for row in np.flatnonzero(counts > 1):
                probabilities[row] = self._pooled(windows[starts[row] :][: counts[row]])
            chunks.append(probabilities)
        return np.concatenate(chunks)

    def embed(self, texts: Sequence[str]) -> Floats:
        """The vector at the blank; for a long text, its mean over the windows."""
        runs = (self._run("vectors", chunk) for chunk in _chunks(texts))
        means = [np.add.reduceat(vectors, np.cumsum(counts) - counts) / counts[:, None] for vectors, counts in runs]
        return np.concatenate(means, dtype=np.float32)

    def _run(self, output: str, texts: Sequence[str]) -> tuple[Floats, np.ndarray]:
        """The output for every window, and how many windows each text has."""
        counts = []

        def windows() -> Iterator[Window]:
            for framed in map(self._framer.frame, texts):
                counts.append(len(framed))
                yield from framed

        return self._session.run(output, windows()), np.array(counts)

    def _pooled(self, windows: Floats) -> Floats:
        """One answer from several windows: their mean or, with a neutral label, that of the least neutral ones."""
        if NEUTRAL not in self.labels:
            return windows.mean(axis=0)
        neutral = self.labels.index(NEUTRAL)
        felt = np.maximum(1 - windows[:, neutral].astype(np.float64), 1e-6)
        # So steep that one moving window outweighs hundreds of dull ones.
        return np.average(windows, axis=0, weights=(felt / felt.max()) ** 8).astype(np.float32)


def _chunks(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text) + 50  # even the shortest text has a window
        if size >= _CHARACTERS_A_CHUNK or end == len(texts):
            yield texts[start:end]
            start, size = end, 0
