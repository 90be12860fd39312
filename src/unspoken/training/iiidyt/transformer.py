"""`transformer:NAME`: the mean of some layers of a frozen masked language model, averaged over each token's pieces."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import embedding_bag
from torch.nn.utils.rnn import pad_sequence

from unspoken.core.errors import UnspokenError
from unspoken.core.manifest import Base
from unspoken.text.blank import BLANK
from unspoken.text.placeholders import Placeholders
from unspoken.text.tokens import is_emoji
from unspoken.text.wording import plain_wording
from unspoken.training.iiidyt.embedder import checksum, chosen_layers, like_lengths
from unspoken.training.iiidyt.sentences import Sentence
from unspoken.training.pretrained import base_of, opening

_PLACEHOLDERS = Placeholders(blank=BLANK, mention="@user", newline="\n", url="http")
_MODEL_FILES = (".json", ".safetensors", ".bin", ".txt", ".model")
_PIECES_A_BATCH = {"cpu": 512, "cuda": 16_384}  # a CPU is fastest while the activations fit its cache
_PIECES_A_TOKEN = 16


class TransformerEmbedder:
    def __init__(self, base: Base, layers: Sequence[int], device: str, dtype: torch.dtype) -> None:
        folder = Path(base.name).expanduser()
        if folder.is_dir():
            self._source = Base(str(folder.resolve()))
            revision: str | None = checksum(*sorted(path for path in folder.iterdir() if path.suffix in _MODEL_FILES))
        else:
            self._source = base if base.revision and not folder.is_absolute() else base_of(base.name)
            revision = self._source.revision
        self.base = Base(f"transformer:{self._source.name}", revision)
        self._layers, self._device, self._dtype = layers, device, dtype

    def words(self, sentence: Sentence) -> list[str]:
        """The text as it was spaced, in plain wording. A repeated emoji is left empty, as it says nothing new."""
        placeholders = dict(zip(sentence.names, _PLACEHOLDERS, strict=True))
        words, before = [], ""
        for token, spaced in zip(sentence.tokens, sentence.spaced, strict=True):
            word, emoji = (placeholders[token], False) if token in placeholders else _plain(token)
            if emoji and token == before:
                word = ""
            elif (spaced or emoji) and word not in (BLANK, "\n"):
                word = f" {word}"
            words.append(word)
            before = token
        return words

    @torch.no_grad()
    def embed(self, sentences: Sequence[list[str]]) -> list[Tensor]:
        pieces = self._pieces({word for words in sentences for word in words})
        states = self._states([[piece for word in words for piece in pieces[word]] for words in sentences])
        features = []
        for words, state in zip(sentences, states, strict=True):
            starts, own, end = [], [], 0
            for word in words:
                if pieces[word]:
                    starts.append(end)
                    end += len(pieces[word])
                own.append(max(0, len(starts) - 1))  # a word without pieces shares the features of the one before
            features.append(embedding_bag(torch.arange(end), state, torch.tensor(starts or [0]), mode="mean")[own])
        return features

    def _pieces(self, words: set[str]) -> dict[str, list[int]]:
        encodings = self._piecer.encode_batch_fast(list(words), add_special_tokens=False)
        pieces = {word: encoding.ids[:_PIECES_A_TOKEN] for word, encoding in zip(words, encodings, strict=True)}
        return pieces | {BLANK: [self._tokenizer.mask_token_id]}

    def _states(self, sentences: list[list[int]]) -> list[Tensor]:
        """A row for each piece. A sentence that is too long for the model is read in parts."""
        model, chosen = self._model
        room = min(getattr(model.config, "max_position_embeddings", 512), 512) - 4
        first, last = self._piecer.encode("").ids
        parts = [
            (row, torch.tensor([first, *pieces[start : start + room], last]))
            for row, pieces in enumerate(sentences)
            for start in range(0, len(pieces) or 1, room)
        ]
        lengths = [len(part) for _, part in parts]
        read: dict[int, Tensor] = {}
        for batch in like_lengths(lengths, _PIECES_A_BATCH[self._device]):
            ids = pad_sequence([parts[index][1] for index in batch], True, self._tokenizer.pad_token_id or 0)
            mask = torch.arange(ids.shape[1]) < torch.tensor([lengths[index] for index in batch])[:, None]
            output = model(ids.to(self._device), attention_mask=mask.to(self._device), output_hidden_states=True)
            total = sum((output.hidden_states[layer] for layer in chosen[:-1]), output.last_hidden_state.float())
            mean = (total / len(chosen)).cpu()
            read |= {index: state[1 : lengths[index] - 1] for index, state in zip(batch, mean, strict=True)}
        states: list[list[Tensor]] = [[] for _ in sentences]
        for index, (row, _) in enumerate(parts):
            states[row].append(read.pop(index))
        return [each[0] if len(each) == 1 else torch.cat(each) for each in states]

    @cached_property
    def _tokenizer(self) -> Any:
        with opening(self._source.name):
            tokenizer = transformers.AutoTokenizer.from_pretrained(self._source.name, revision=self._source.revision)
        if tokenizer.mask_token_id is None or tokenizer.num_special_tokens_to_add() != 2:
            raise UnspokenError(f"{self._source.name} lacks a mask, start or end token. Use a masked language model.")
        return tokenizer

    @cached_property
    def _piecer(self) -> Tokenizer:
        piecer = Tokenizer.from_str(self._tokenizer.backend_tokenizer.to_str())
        piecer.no_padding()
        piecer.no_truncation()
        piecer.encode_special_tokens = True  # a "<mask>" that a user typed is only text
        return piecer

    @cached_property
    def _model(self) -> tuple[Any, list[int]]:
        """The model up to the highest chosen layer, and the chosen layers."""
        name, revision = self._source.name, self._source.revision
        with opening(name):
            config = transformers.AutoConfig.from_pretrained(name, revision=revision)
            chosen = chosen_layers(self._layers, config.num_hidden_layers + 1)
            config.num_hidden_layers = chosen[-1]
            with torch.random.fork_rng([]):  # it draws an unused pooler, and a run must not depend on the cache
                model = transformers.AutoModel.from_pretrained(
                    name, revision=revision, config=config, dtype=self._dtype
                )
        return model.to(self._device).eval(), chosen


@lru_cache(maxsize=100_000)
def _plain(token: str) -> tuple[str, bool]:
    return plain_wording(token, spell_emoji=True), is_emoji(token)
