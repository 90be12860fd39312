"""Frozen features on disk, computed once for each sentence and then memory-mapped.

A folder stands for an embedder and a row in it for the words that the embedder read, so any run finds what any other
has computed: another seed, a share of the rows, or the texts that an ablation leaves as they were.
"""

from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from unspoken.core.folders import cache_folder
from unspoken.core.progress import OnProgress
from unspoken.training.iiidyt.embedder import Frozen
from unspoken.training.sharing import claim_missing

_VERSION = 1  # goes up whenever an embedder comes to give other features for the same words
_SENTENCES_A_SHARD = 1024


class FeatureCache:
    def __init__(self, embedder: Frozen, settings: object, on_progress: OnProgress) -> None:
        """`settings` are what the features depend on, apart from the embedder's weights and the words."""
        self._embedder, self._on_progress = embedder, on_progress
        kind = embedder.base.name.partition(":")[0]
        self._folder = (
            cache_folder() / "features" / f"{kind}-{_key([_VERSION, embedder.base.revision, settings]).hex()}"
        )
        self._opened: set[Path] = set()
        self._rows: dict[bytes, tuple[Tensor, int, int]] = {}  # a shard's features, and a sentence's range in them

    def features(self, sentences: Sequence[list[str]]) -> list[Tensor]:
        """For each sentence's words, a view of their features in bfloat16."""
        keys = [_key(words) for words in sentences]
        self._open_shards()
        missing = {key: words for key, words in zip(keys, sentences, strict=True) if key not in self._rows}
        order = sorted(missing, key=lambda key: (len(missing[key]), key))
        groups = (order[start : start + _SENTENCES_A_SHARD] for start in range(0, len(order), _SENTENCES_A_SHARD))
        shards = {self._folder / f"{_key(group).hex()}.safetensors": group for group in groups}
        for path in claim_missing(shards):
            done = sum(len(group) for shard, group in shards.items() if shard.exists())
            self._on_progress("Computing features", done, len(order))
            self._write(path, shards[path], [missing[key] for key in shards[path]])
        self._open_shards()
        return [features[start:end] for features, start, end in map(self._rows.__getitem__, keys)]

    def _write(self, path: Path, keys: list[bytes], sentences: list[list[str]]) -> None:
        shard = {
            "keys": torch.tensor([list(key) for key in keys], dtype=torch.uint8),
            "bounds": torch.tensor([0, *map(len, sentences)]).cumsum(0),
            "features": torch.cat([rows.bfloat16() for rows in self._embedder.embed(sentences)]),
        }
        save_file(shard, path.with_suffix(".draft"))
        path.with_suffix(".draft").replace(path)

    def _open_shards(self) -> None:
        for path in sorted(set(self._folder.glob("*.safetensors")) - self._opened):
            try:
                shard = load_file(path)  # maps the file, and reads nothing yet
            except SafetensorError:  # cut short by a power failure, say; its rows are computed again
                path.unlink(missing_ok=True)
                continue
            bounds = shard["bounds"].tolist()
            for key, start, end in zip(shard["keys"].numpy(), bounds, bounds[1:], strict=False):
                self._rows.setdefault(key.tobytes(), (shard["features"], start, end))
            self._opened.add(path)


def _key(content: object) -> bytes:
    return blake2b(msgspec.msgpack.encode(content), digest_size=16).digest()
