"""An `iiidyt` model folder to probabilities. Features are computed in float32, and never written to disk."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch
from safetensors.torch import load_file

from unspoken.core.errors import UnspokenError
from unspoken.core.manifest import MANIFEST_FILE, Base, Manifest
from unspoken.core.model import Floats, softmax
from unspoken.text.blank import ruled_out
from unspoken.training.iiidyt.embedder import like_lengths, open_embedder
from unspoken.training.iiidyt.live import LiveFeatures, live_features
from unspoken.training.iiidyt.network import WEIGHTS_FILE, IiidytInputs, build_network
from unspoken.training.iiidyt.sentences import Sentence, sentences_of
from unspoken.training.recipes import Iiidyt

_TOKENS_AT_ONCE = 16_384
_TOKENS_A_BATCH = 2048


class IiidytModel:
    def __init__(self, folder: Path, manifest: Manifest, *, threads: int | None, device: str) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise UnspokenError("Torch finds no CUDA device here. Use --device cpu.")
        self.labels, self._manifest = manifest.labels, manifest
        self._recipe = msgspec.convert(manifest.recipe | {"template": manifest.text.template}, Iiidyt)
        self._frozen = _frozen_weights(folder, manifest.base or Base(self._recipe.embedder), self._recipe, device)
        weights = load_file(folder / WEIGHTS_FILE)
        self._network = build_network(self._recipe, len(weights["center"]), len(self.labels))
        self._network.load_state_dict(weights)
        self._network.requires_grad_(False).to(device).eval()
        self._threads, self._device = threads, device

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        logits = self._mean_over_windows(texts, logits=True) / np.float32(self._manifest.temperature)
        logits[ruled_out(texts, self.labels, self._manifest.text.never_at_blank)] = -np.inf
        return softmax(logits)

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._mean_over_windows(texts, logits=False)

    def _mean_over_windows(self, texts: Sequence[str], *, logits: bool) -> Floats:
        total, counts = torch.empty(0), torch.zeros(len(texts), 1)
        with self._frozen.turn(texts):
            if self._threads:
                torch.set_num_threads(self._threads)
            for owners, sentences in self._groups(texts):
                inputs = IiidytInputs(sentences, self._frozen.features(sentences), self._recipe)
                for rows in like_lengths(inputs.lengths.tolist(), _TOKENS_A_BATCH):
                    vectors = self._network.embed(*(part.to(self._device) for part in inputs.batch(np.array(rows))))
                    values = (self._network.logits(vectors) if logits else vectors).cpu()
                    total = total if len(total) else torch.zeros(len(texts), values.shape[1])
                    at = torch.tensor([owners[row] for row in rows])
                    total.index_add_(0, at, values)
                    counts.index_add_(0, at, torch.ones(len(rows), 1))
        return total.div_(counts).numpy()

    def _groups(self, texts: Sequence[str]) -> Iterator[tuple[list[int], list[Sentence]]]:
        """Windows with the text that each belongs to, few enough at a time for memory to stay flat."""
        owners, sentences, tokens = [], [], 0
        for row in sorted(range(len(texts)), key=lambda row: len(texts[row])):
            for sentence in sentences_of(texts[row], self._recipe):
                owners.append(row)
                sentences.append(sentence)
                tokens += len(sentence.tokens)
                if tokens >= _TOKENS_AT_ONCE:
                    yield owners, sentences
                    owners, sentences, tokens = [], [], 0
        if sentences:
            yield owners, sentences


def _frozen_weights(folder: Path, base: Base, recipe: Iiidyt, device: str) -> LiveFeatures:
    advice = f"Put them back, or write their new place as base.name in its {MANIFEST_FILE}."
    try:
        embedder = open_embedder(base, recipe.layers, device)
        if embedder.base.revision == base.revision:
            return live_features(embedder, recipe.layers, device)
    except UnspokenError as error:
        raise UnspokenError(f"{folder} needs the frozen weights that it was trained on. {error} {advice}") from error
    raise UnspokenError(f"The frozen weights {base.name} have changed since {folder} was trained. {advice}")
