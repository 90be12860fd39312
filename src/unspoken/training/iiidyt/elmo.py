"""`elmo:DIR`: the plain mean of ELMo's layers."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from unspoken.core.manifest import Base
from unspoken.networks.elmo import SENTENCE_END, SENTENCE_START, Elmo, State, character_ids
from unspoken.training.iiidyt.elmo_files import download, find_files, read_elmo
from unspoken.training.iiidyt.embedder import checksum, chosen_layers, like_lengths
from unspoken.training.iiidyt.sentences import Sentence

_TOKENS_A_BATCH = 6144  # at the published size, a token's gates take 64 kB
_MAX_REMEMBERED = 250_000  # tokens, at 2 kB each


class ElmoEmbedder:
    def __init__(self, place: str, layers: Sequence[int], device: str, dtype: torch.dtype) -> None:
        folder = Path(place).expanduser().resolve() if place else download()
        self._files = find_files(folder)
        self.base = Base(f"elmo:{folder}" if place else "elmo", checksum(*self._files))
        self._layers, self._device, self._dtype = layers, device, dtype
        self._remembered: dict[str, Tensor] = {}

    @cached_property
    def network(self) -> Elmo:
        return read_elmo(*self._files).to(self._device, self._dtype)

    def words(self, sentence: Sentence) -> list[str]:
        return sentence.tokens

    def embed(self, sentences: Sequence[list[str]]) -> list[Tensor]:
        chosen = chosen_layers(self._layers, 1 + self.network.shape.layers)
        features: dict[int, Tensor] = {}
        for rows in like_lengths([len(words) + 2 for words in sentences], _TOKENS_A_BATCH):
            layers, _ = self.all_layers([sentences[row] for row in rows])
            features |= {row: each[chosen].mean(0).cpu() for row, each in zip(rows, layers, strict=True)}
        return [features[row] for row in range(len(sentences))]

    def all_layers(self, sentences: Sequence[list[str]], state: State | None = None) -> tuple[list[Tensor], State]:
        """For each sentence of one batch, layers x tokens x features; and the state after it."""
        rows: dict[str, int] = {}
        marked = [[SENTENCE_START, *words, SENTENCE_END] for words in sentences]
        tokens = torch.tensor([rows.setdefault(word, len(rows)) for words in marked for word in words])
        lengths = [len(words) for words in marked]
        layers, state = self.network(self.token_vectors(list(rows)), tokens.to(self._device), lengths, state)
        return [each[:, 1:-1] for each in layers.split(lengths, dim=1)], state

    def token_vectors(self, tokens: list[str]) -> Tensor:
        """The vectors without context. Each distinct token is encoded once, for as long as there is room."""
        if len(self._remembered) > _MAX_REMEMBERED:
            self._remembered.clear()
        new = sorted((token for token in tokens if token not in self._remembered), key=len)
        for start in range(0, len(new), 256):
            ids = character_ids(new[start : start + 256], self.network.shape.characters_a_token)
            self._remembered.update(zip(new[start:], self.network.tokens(ids.to(self._device)), strict=False))
        return torch.stack([self._remembered[token] for token in tokens])
