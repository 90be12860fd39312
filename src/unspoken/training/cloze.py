"""The cloze recipe: a pretrained encoder, which of its weights learn, and its inputs."""

import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace
from peft import LoraConfig, inject_adapter_in_model
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer

from unspoken.analysis.metrics import Ints
from unspoken.core.errors import UnspokenError
from unspoken.core.folders import reading
from unspoken.core.manifest import Manifest, TextSettings, read_manifest
from unspoken.networks.cloze import BERT_STYLE, ClozeNetwork
from unspoken.runtime.adapter import ADAPTER_FILE, LORA_SCALE
from unspoken.runtime.windows import TOKENIZER_FILE, Framer, Window
from unspoken.training.export import export_network
from unspoken.training.learner import carried_over
from unspoken.training.pretrained import base_of, opening
from unspoken.training.recipes import Cloze

LABEL_WORDS = {
    "anger": ["angry", "furious"],
    "disgust": ["disgusted", "disgusting"],
    "fear": ["afraid", "scared"],
    "joy": ["happy", "glad"],
    "sad": ["sad", "depressed"],
    "surprise": ["surprised", "shocked"],
    "neutral": ["here", "busy", "neutral"],
    "guilt": ["guilty"],
    "shame": ["ashamed", "embarrassed"],
}


class ClozeInputs:
    def __init__(self, windows: list[Window], padding: int) -> None:
        self.windows, self._padding = windows, padding
        self.lengths = np.array([len(window.pieces) for window in windows], dtype=np.int64)

    def batch(self, rows: Ints) -> tuple[Tensor, ...]:
        lengths = self.lengths[rows]
        mask = np.arange(lengths.max()) < lengths[:, None]
        pieces = np.full(mask.shape, self._padding)
        pieces[mask] = np.concatenate([self.windows[row].pieces for row in rows])
        blank = [self.windows[row].blank for row in rows]
        return torch.from_numpy(pieces), torch.from_numpy(mask).long(), torch.tensor(blank)


class ClozeLearner:
    def __init__(self, recipe: Cloze, labels: Sequence[str], init: Path | None = None) -> None:
        self._recipe = recipe
        start = read_manifest(init).base if init else None
        self._base = start if start and start.name == recipe.base else base_of(recipe.base)
        revision = self._base.revision
        with opening(recipe.base):
            config = AutoConfig.from_pretrained(recipe.base, revision=revision)
            for name, value in config.to_dict().items():
                if "dropout" in name and isinstance(value, float):
                    setattr(config, name, recipe.dropout)
            tokenizer = AutoTokenizer.from_pretrained(recipe.base, revision=revision)
            # On short texts the fused attention's backward pass is several times slower on a CPU.
            attention = None if torch.cuda.is_available() else "eager"
            model, loading = AutoModelForMaskedLM.from_pretrained(
                recipe.base,
                revision=revision,
                config=config,
                dtype=torch.float32,
                attn_implementation=attention,
                output_loading_info=True,
            )
        if tokenizer.mask_token_id is None:
            raise UnspokenError(f"{recipe.base} has no mask token, so it cannot fill a blank.")
        if recipe.blank_layers > 1 and config.model_type not in BERT_STYLE:
            raise UnspokenError(f"blank_layers above 1 needs a BERT or RoBERTa base, which {recipe.base} is not.")
        self._padding = tokenizer.pad_token_id or 0
        self._tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._text = TextSettings(
            template=recipe.template,
            max_pieces=min(recipe.max_pieces, getattr(config, "max_position_embeddings", 512) - 2),
            mask_piece=tokenizer.mask_token_id,
            spell_emoji=recipe.spell_emoji,
        )
        self._framer = Framer(self._tokenizer, self._text)

        if any(name.endswith("weight") for name in loading["missing_keys"]):  # an encoder without its word head
            model, head = model.base_model, nn.Linear(config.hidden_size, len(labels))
        else:
            head = _head_from_words(model, self._tokenizer, labels)
        self.network = ClozeNetwork(model, head, recipe.blank_layers)
        _choose_learning_weights(self.network.encoder, recipe)
        if init:
            self._go_on_from(init, labels)

    def inputs(self, texts: Sequence[str]) -> ClozeInputs:
        """A text learns from its first window."""
        return ClozeInputs([self._framer.frame(text)[0] for text in texts], self._padding)

    def export(self, folder: Path, manifest: Manifest, texts: Sequence[str]) -> Manifest:
        self._tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
        sample = self.inputs(random.Random(0).sample(texts, min(len(texts), 192))).windows
        weights = export_network(self.network, folder, self._recipe.weights, sample)
        text = replace(self._text, latin_only=manifest.text.latin_only, never_at_blank=manifest.text.never_at_blank)
        return replace(manifest, text=text, base=self._base, recipe=manifest.recipe | {"weights": weights})

    def _go_on_from(self, init: Path, labels: Sequence[str]) -> None:
        """Take over an earlier model's adapter, and its output rows for the labels that it shares with ours."""
        earlier = read_manifest(init)
        if earlier.kind != "cloze":
            raise UnspokenError(f"This recipe cannot go on from {init}, which is of the kind '{earlier.kind}'.")
        other_shape = UnspokenError(f"To go on from {init}, keep its base, lora_rank and frozen_layers.")
        with reading(init):
            adapter = load_file(init / ADAPTER_FILE)
            if adapter["head.weight"].shape[1] != self.network.head.in_features:
                raise other_shape
            for name, rows in self.network.head.state_dict().items():
                adapter[f"head.{name}"] = carried_over(rows, labels, adapter[f"head.{name}"], earlier.labels)
        shapes = {name: weight.shape for name, weight in self.network.named_parameters() if weight.requires_grad}
        if any(shapes.get(name) != weight.shape for name, weight in adapter.items()):
            raise other_shape
        self.network.load_state_dict(adapter, strict=False)


@torch.no_grad()
def _head_from_words(model: Any, tokenizer: Tokenizer, labels: Sequence[str]) -> nn.Linear:
    """Cut off the layer that scores every word, and keep of it the mean of each label's words."""
    words = model.get_output_embeddings()
    model.set_submodule(next(name for name, module in model.named_modules() if module is words), nn.Identity())
    head = nn.Linear(words.in_features, len(labels))
    for row, label in enumerate(labels):
        spelt = " ".join(LABEL_WORDS.get(label.lower(), [label.replace("_", " ")]))
        pieces = tokenizer.encode(f" {spelt}", add_special_tokens=False).ids or [0]
        head.weight[row] = words.weight[pieces].mean(0)
        head.bias[row] = 0 if words.bias is None else words.bias[pieces].mean()
    return head


def _choose_learning_weights(encoder: nn.Module, recipe: Cloze) -> None:
    """Above the frozen layers: LoRA on every linear layer but the keys, or else the layers' own weights."""

    def learns(name: str) -> bool:
        layer = re.search(r"\.(\d+)\.", name)
        return int(layer[1]) >= recipe.frozen_layers if layer else "embeddings" not in name

    if recipe.lora_rank:
        linear = [name for name, module in encoder.named_modules() if isinstance(module, nn.Linear)]
        targets = [name for name in linear if learns(name) and not name.endswith((".key", ".k_lin", ".key_proj"))]
        encoder.requires_grad_(False)
        if targets:
            lora = LoraConfig(r=recipe.lora_rank, lora_alpha=LORA_SCALE * recipe.lora_rank, target_modules=targets)
            inject_adapter_in_model(lora, encoder)
        for module in encoder.modules():
            if hasattr(module, "cast_input_dtype_enabled"):  # autocast would only cast it back
                setattr(module, "cast_input_dtype_enabled", False)  # noqa: B010
    else:
        for name, weight in encoder.named_parameters():
            weight.requires_grad_(learns(name))
