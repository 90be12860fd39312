"""An encoder whose vector at the blank is read as a label."""

import torch
from torch import Tensor, nn


class ClozeNetwork(nn.Module):
    """`encoder` is a transformers model whose first output has a vector for each piece."""

    def __init__(self, encoder: nn.Module, head: nn.Linear) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = head
        # In a BERT layer nothing after this block mixes pieces, so the last one needs only the blank's row.
        self._last_mixing = [name for name, _ in encoder.named_modules() if name.endswith(".attention.output")][-1:]
        if getattr(encoder, "config").model_type not in ("bert", "roberta"):  # noqa: B009
            self._last_mixing = []

    def forward(self, pieces: Tensor, mask: Tensor, blank: Tensor) -> Tensor:
        vectors = self.vectors(pieces, mask, blank)
        with torch.autocast(vectors.device.type, enabled=False):
            return self.head(vectors.float())

    def vectors(self, pieces: Tensor, mask: Tensor, blank: Tensor) -> Tensor:
        """B x T pieces and mask, and B positions of the blank, to B x H."""

        def at_blank(states: Tensor) -> Tensor:
            return states.gather(1, blank[:, None, None].expand(-1, 1, states.shape[2]))

        hooks = [
            self.encoder.get_submodule(name).register_forward_pre_hook(lambda _, inputs: tuple(map(at_blank, inputs)))
            for name in self._last_mixing
        ]
        try:
            states = self.encoder(input_ids=pieces, attention_mask=mask)[0]
        finally:
            for hook in hooks:
                hook.remove()
        return (states if hooks else at_blank(states))[:, 0]
