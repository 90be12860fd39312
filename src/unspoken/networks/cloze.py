"""An encoder whose vector at the blank is read as a label."""

from typing import Any

import torch
from torch import Tensor, nn

BERT_STYLE = ("bert", "roberta", "xlm-roberta", "camembert")


class ClozeNetwork(nn.Module):
    """`encoder` is a transformers model whose first output has a vector for each piece.

    In a BERT-style encoder only the blank goes through the top `blank_layers`, where it attends to the pieces as the
    layers below left them. One such layer changes nothing, as the last layer's other rows are never read.
    """

    def __init__(self, encoder: nn.Module, head: nn.Linear, blank_layers: int = 1) -> None:
        super().__init__()
        self.encoder: Any = encoder
        self.head = head
        self.blank_layers = blank_layers

    def forward(self, pieces: Tensor, mask: Tensor, blank: Tensor) -> Tensor:
        vectors = self.vectors(pieces, mask, blank)
        with torch.autocast(vectors.device.type, enabled=False):
            return self.head(vectors.float())

    def vectors(self, pieces: Tensor, mask: Tensor, blank: Tensor) -> Tensor:
        """B x T pieces and mask, and B positions of the blank, to B x H."""

        def at_blank(states: Tensor) -> Tensor:
            return states.gather(1, blank[:, None, None].expand(-1, 1, states.shape[2]))

        if self.encoder.config.model_type not in BERT_STYLE:
            return at_blank(self.encoder(input_ids=pieces, attention_mask=mask)[0])[:, 0]

        body = self.encoder.base_model
        states, padding = body.embeddings(input_ids=pieces), mask[:, None, None] == 0
        for layer in body.encoder.layer[: -self.blank_layers]:
            states = _through(layer, states, states, padding)
        vectors = at_blank(states)
        for layer in body.encoder.layer[-self.blank_layers :]:
            vectors = _through(layer, vectors, states, padding)
        word_head = getattr(self.encoder, "lm_head", getattr(self.encoder, "cls", nn.Identity()))
        return word_head(vectors)[:, 0]


def _through(layer: Any, rows: Tensor, context: Tensor, padding: Tensor) -> Tensor:
    """`rows` after a BERT layer in which they attend to `context`."""
    attention = layer.attention.self
    query, key, value = (
        part.unflatten(2, (attention.num_attention_heads, -1)).transpose(1, 2)
        for part in (attention.query(rows), attention.key(context), attention.value(context))
    )
    scores = (query @ key.mT * query.shape[3] ** -0.5).masked_fill(padding, -torch.inf)
    mixed = attention.dropout(scores.softmax(3)) @ value
    return layer.feed_forward_chunk(layer.attention.output(mixed.transpose(1, 2).flatten(2), rows))
