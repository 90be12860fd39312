"""Training an `iiidyt` model on cached features."""

from collections.abc import Sequence
from pathlib import Path

import torch
from msgspec.structs import replace
from safetensors.torch import load_file, save_file
from torch import Tensor

from unspoken.core.errors import UnspokenError
from unspoken.core.folders import reading
from unspoken.core.manifest import Base, Manifest, read_manifest
from unspoken.core.progress import OnProgress
from unspoken.training.iiidyt.cache import FeatureCache
from unspoken.training.iiidyt.embedder import open_embedder
from unspoken.training.iiidyt.network import WEIGHTS_FILE, IiidytInputs, build_network
from unspoken.training.iiidyt.sentences import Sentence, sentences_of
from unspoken.training.learner import carried_over
from unspoken.training.loop import half_precision
from unspoken.training.recipes import Iiidyt

_SAMPLE = 512  # training texts from which the features' mean and spread are taken


class IiidytLearner:
    def __init__(
        self, recipe: Iiidyt, labels: Sequence[str], texts: Sequence[str], init: Path | None, on_progress: OnProgress
    ) -> None:
        """`texts` are the training rows."""
        self._recipe = recipe
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        dtype = (recipe.mixed_precision and half_precision(device)) or torch.float32
        start = read_manifest(init).base if init else None
        base = start if start and start.name == recipe.embedder else Base(recipe.embedder)
        self._embedder = open_embedder(base, recipe.layers, device.type, dtype)
        self._cache = FeatureCache(self._embedder, [sorted(recipe.layers), str(dtype)], on_progress)

        sample = torch.cat(self._read(texts[:: 1 + len(texts) // _SAMPLE])[1]).float()
        self.network = build_network(recipe, sample.shape[1], len(labels))
        if init:
            self._go_on_from(init, labels)
        elif recipe.standardize:
            spread = sample.std(0, correction=0)
            self.network.center, self.network.scale = sample.mean(0), torch.where(spread > 1e-4, 1 / spread, 1)

    def inputs(self, texts: Sequence[str]) -> IiidytInputs:
        return IiidytInputs(*self._read(texts), self._recipe)

    def export(self, folder: Path, manifest: Manifest, texts: Sequence[str]) -> Manifest:
        save_file({name: weight.clone() for name, weight in self.network.state_dict().items()}, folder / WEIGHTS_FILE)
        base = self._embedder.base
        return replace(manifest, kind="iiidyt", base=base, recipe=manifest.recipe | {"embedder": base.name})

    def _read(self, texts: Sequence[str]) -> tuple[list[Sentence], list[Tensor]]:
        """A text learns from its first window."""
        sentences = [sentences_of(text, self._recipe)[0] for text in texts]
        return sentences, self._cache.features([self._embedder.words(sentence) for sentence in sentences])

    def _go_on_from(self, init: Path, labels: Sequence[str]) -> None:
        """Take over an earlier model's weights, and its output rows for the labels that it shares with ours."""
        earlier = read_manifest(init)
        if earlier.kind != "iiidyt":
            raise UnspokenError(f"The iiidyt recipe cannot go on from {init}, which is of the kind '{earlier.kind}'.")
        if not earlier.base or earlier.base.revision != self._embedder.base.revision:
            raise UnspokenError(f"{init} was trained on other frozen weights than those of {self._recipe.embedder}.")
        for name in ("layers", "standardize", "hidden", "lstm_layers", "pos_dim", "pooling", "head"):
            value = earlier.recipe[name]
            if getattr(self._recipe, name) != (tuple(value) if isinstance(value, list) else value):
                raise UnspokenError(f"To go on from {init}, keep its {name}, which is {value}.")
        with reading(init):
            weights = load_file(init / WEIGHTS_FILE)
            for name, rows in self.network.output.state_dict().items():
                weights[f"output.{name}"] = carried_over(rows, labels, weights[f"output.{name}"], earlier.labels)
            self.network.load_state_dict(weights)
