"""The IIIDYT classifier: a BiLSTM over frozen token features, pooling, and a feed-forward head."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

Pooling = Literal["max", "concat", "attention"]


class Dropout(nn.Dropout):
    """Torch draws a CPU mask one number at a time, which costs as much as a small LSTM. This draws bits in bulk."""

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.p and x.is_cpu):
            return super().forward(x)
        bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(x.numel() // 4 + 1)
        kept = bits.view(np.uint16)[: x.numel()] >= int(self.p * 2**16)
        return x * torch.from_numpy(kept.view(np.uint8)).view(x.shape).to(x.dtype).div_(1 - self.p)


class BiLstm(nn.Module):
    """Two plain LSTMs over right-padded rows, T x B x D, the second of which reads each row reversed.

    Padding then comes last in both directions and changes nothing. Packed sequences would do as much, but they do not
    reach the fused LSTM kernel on a CPU.
    """

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.rightward, self.leftward = nn.LSTM(width, hidden), nn.LSTM(width, hidden)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        steps, rows = torch.arange(len(x), device=x.device)[:, None], torch.arange(len(lengths), device=x.device)
        mirror = (torch.where(steps < lengths, lengths - 1 - steps, steps) * len(rows) + rows).flatten()

        def reverse(y: Tensor) -> Tensor:
            return y.flatten(0, 1).index_select(0, mirror).view_as(y)

        return torch.cat([self.rightward(x)[0], reverse(self.leftward(reverse(x))[0])], dim=2)


class IiidytNetwork(nn.Module):
    center: Tensor
    scale: Tensor

    def __init__(
        self,
        *,
        width: int,
        standardize: bool,
        hidden: int,
        lstm_layers: int,
        tags: int,
        tag_width: int,
        pooling: Pooling,
        head: Sequence[int],
        labels: int,
        word_dropout: float,
        sentence_dropout: float,
        hidden_dropout: float,
    ) -> None:
        super().__init__()
        self.standardize, self.hidden, self.pooling = standardize, hidden, pooling
        self.register_buffer("center", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.word_dropout = Dropout(word_dropout)
        self.lstms = nn.ModuleList(BiLstm(2 * hidden if layer else width, hidden) for layer in range(lstm_layers))
        self.tags = nn.Embedding(tags, tag_width) if tag_width else None
        joined = 2 * hidden + tag_width
        self.attention = nn.Linear(joined, 1, bias=False) if pooling == "attention" else None
        widths = [3 * joined if pooling == "concat" else joined, *head]
        self.head = nn.Sequential(Dropout(sentence_dropout))
        for before, after in pairwise(widths):
            self.head.extend([nn.Linear(before, after), nn.ReLU(), Dropout(hidden_dropout)])
        self.output = nn.Linear(widths[-1], labels)

    def forward(self, features: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
        """Features, T x B x D, and tags, T x B, both padded at the end, to logits, B x K."""
        return self.logits(self.embed(features, tags, lengths))

    def logits(self, sentences: Tensor) -> Tensor:
        return self.output(self.head(sentences))

    def embed(self, features: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
        device = features.device.type
        x = features.to(torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32)
        if self.standardize:
            x = (x - self.center.to(x.dtype)).mul_(self.scale.to(x.dtype))
        x = self.word_dropout(x)
        for layer, lstm in enumerate(self.lstms):
            x = x + lstm(x, lengths) if layer else lstm(x, lengths)
        if self.tags is not None:
            x = torch.cat([x, self.tags(tags).to(x.dtype)], dim=2)
        return self._pool(x, lengths)

    def _pool(self, x: Tensor, lengths: Tensor) -> Tensor:
        real = (torch.arange(len(x), device=x.device)[:, None] < lengths)[..., None]  # T x B x 1
        floor = torch.where(real, 0, -torch.inf).to(x.dtype)
        if self.attention is not None:
            return ((self.attention(x) + floor).softmax(0) * x).sum(0)
        # As an image of one row a text, with channels last, which is the layout that has a vectorised kernel.
        highest = nn.functional.max_pool2d((x + floor)[None].permute(0, 3, 1, 2), (len(x), 1))[0, :, 0].T
        if self.pooling == "max":
            return highest
        last, leftward = x[lengths - 1, torch.arange(len(lengths))], slice(self.hidden, 2 * self.hidden)
        last[:, leftward] = x[0, :, leftward]  # that direction ends at the first token
        return torch.cat([highest, (x * real).sum(0) / lengths[:, None], last], dim=1)
