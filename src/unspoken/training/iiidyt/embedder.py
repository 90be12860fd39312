"""What the three kinds of frozen features have in common, and which one a recipe means."""

from collections.abc import Iterator, Sequence
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor

from unspoken.core.errors import UnspokenError
from unspoken.core.manifest import Base
from unspoken.training.iiidyt.sentences import Sentence


class Frozen(Protocol):
    """An embedder. It is cheap to make: its weights are read at the first `embed`."""

    base: Base  # a recipe's `embedder` that works from any folder, and the commit or checksum of its weights

    def words(self, sentence: Sentence) -> list[str]:
        """What the embedder reads for each token. Features depend on nothing else in a text."""

    def embed(self, sentences: Sequence[list[str]]) -> list[Tensor]:
        """For each sentence's words, a row of features for each word, on the CPU."""


def open_embedder(
    base: Base, layers: Sequence[int] = (), device: str = "cpu", dtype: torch.dtype = torch.float32
) -> Frozen:
    kind, _, place = base.name.partition(":")
    if kind == "elmo":
        from unspoken.training.iiidyt.elmo import ElmoEmbedder

        return ElmoEmbedder(place, layers, device, dtype)
    if kind == "vectors":
        from unspoken.training.iiidyt.vectors import VectorEmbedder

        return VectorEmbedder(place)
    from unspoken.training.iiidyt.transformer import TransformerEmbedder

    return TransformerEmbedder(Base(place, base.revision), layers, device, dtype)


def checksum(*files: Path) -> str:
    total = sha256()
    for path in files:
        with path.open("rb") as file:
            total.update(file_digest(file, "sha256").digest())
    return total.hexdigest()[:32]


def chosen_layers(layers: Sequence[int], count: int) -> list[int]:
    """The layers to average, of `count`, where 0 has no context and -1 is the top. None means all."""
    if not all(-count <= layer < count for layer in layers):
        raise UnspokenError(f"This embedder has the layers 0 to {count - 1}, so layers cannot be {list(layers)}.")
    return sorted({layer % count for layer in layers or range(count)})


def like_lengths(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """All rows, shortest first, in batches that hold at most `budget` positions with their padding, or one row."""
    batch: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[row] > budget:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
