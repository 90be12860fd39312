"""What a recipe hands to the loop."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor, nn

from unspoken.analysis.metrics import Ints
from unspoken.core.labels import label_key
from unspoken.core.manifest import Manifest


class Inputs(Protocol):
    """Texts, made ready for one network."""

    lengths: Ints

    def batch(self, rows: Ints) -> tuple[Tensor, ...]:
        """The network's arguments for these rows."""


class Learner(Protocol):
    @property
    def network(self) -> nn.Module:
        """A batch to logits. The loop trains and saves the weights that require a gradient."""

    def inputs(self, texts: Sequence[str]) -> Inputs: ...

    def export(self, folder: Path, manifest: Manifest, texts: Sequence[str]) -> Manifest:
        """Write the trained network into `folder`, and complete the manifest. `texts` are for checking it."""


def learning_weights(network: nn.Module) -> dict[str, Tensor]:
    """A copy of the weights that training changes."""
    return {name: weight.detach().cpu().clone() for name, weight in network.named_parameters() if weight.requires_grad}


def carried_over(fresh: Tensor, labels: Sequence[str], earlier: Tensor, earlier_labels: Sequence[str]) -> Tensor:
    """An output row for each label: an earlier model's where it has that label, and else the fresh one."""
    known = dict(zip(map(label_key, earlier_labels), earlier.to(fresh.dtype), strict=True))
    return torch.stack([known.get(label_key(label), row) for label, row in zip(labels, fresh, strict=True)])
