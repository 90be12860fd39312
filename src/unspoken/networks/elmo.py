"""ELMo (Peters et al., 2018), for inference: a character CNN, then a stack of LSTMs in each direction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

SENTENCE_START, SENTENCE_END = "<S>", "</S>"
_MARKS = {SENTENCE_START: [256], SENTENCE_END: [257]}
_WORD_START, _WORD_END, _FILLER = 258, 259, 260

State = list[tuple[Tensor, Tensor]]  # each LSTM's output, B x P, and cell, B x C: the forward stack, then the other


@dataclass(frozen=True)
class ElmoShape:
    """The defaults are those of the published "original" model."""

    character_width: int = 16
    filters: tuple[tuple[int, int], ...] = ((1, 32), (2, 32), (3, 64), (4, 128), (5, 256), (6, 512), (7, 1024))
    activation: str = "relu"
    highways: int = 2
    characters_a_token: int = 50
    width: int = 512  # P
    cell_width: int = 4096  # C
    layers: int = 2
    cell_clip: float = 3.0
    output_clip: float = 3.0


def character_ids(tokens: Sequence[str], slots: int) -> Tensor:
    """Each token's UTF-8 bytes between two marks, cut or filled to `slots`."""
    ids = np.full((len(tokens), slots), _FILLER)
    for row, token in zip(ids, tokens, strict=True):
        word = [_WORD_START, *(_MARKS.get(token) or token.encode(errors="ignore")[: slots - 2]), _WORD_END]
        row[: len(word)] = word
    return torch.from_numpy(ids)


class Linear(nn.Linear):
    """Torch sends float32 products to MKL, which on AMD CPUs runs them at about half of oneDNN's speed."""

    def forward(self, x: Tensor) -> Tensor:
        learns = self.weight.requires_grad  # this operator has no gradient
        if x.is_cpu and x.dtype == torch.float32 and torch.backends.mkldnn.is_available() and not learns:
            return torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, "none", [], "")
        return super().forward(x)


class TokenEncoder(nn.Module):
    """Character ids, U x slots, to vectors that know no context, U x P."""

    def __init__(self, shape: ElmoShape) -> None:
        super().__init__()
        features = sum(count for _, count in shape.filters)
        self.widest = max(width for width, _ in shape.filters)
        self.characters = nn.Embedding(_FILLER + 1, shape.character_width)
        self.filters = nn.ModuleList(nn.Conv1d(shape.character_width, count, width) for width, count in shape.filters)
        self.activation = torch.tanh if shape.activation == "tanh" else torch.relu
        self.highways = nn.ModuleList(Linear(features, 2 * features) for _ in range(shape.highways))
        self.projection = Linear(features, shape.width)

    def forward(self, ids: Tensor) -> Tensor:
        # Filler takes part in the max, but every window of nothing but filler gives the same value, so one is enough.
        longest = int((ids != _FILLER).sum(1).max())
        characters = self.characters(ids[:, : longest + self.widest]).transpose(1, 2)
        x = self.activation(torch.cat([convolve(characters).amax(2) for convolve in self.filters], dim=1))
        for highway in self.highways:
            candidate, gate = highway(x).chunk(2, dim=1)
            x = torch.lerp(x, candidate.relu(), gate.sigmoid())
        return self.projection(x)


class ClippedLstm(nn.Module):
    """A projected LSTM that clips its cell and output, as torch's cannot. Gates: input, forget, output, candidate."""

    def __init__(self, shape: ElmoShape) -> None:
        super().__init__()
        self.shape = shape
        self.from_input = Linear(shape.width, 4 * shape.cell_width)
        self.from_output = Linear(shape.width, 4 * shape.cell_width, bias=False)
        self.projection = Linear(shape.cell_width, shape.width, bias=False)

    def forward(self, inputs: Tensor, steps: Sequence[Tensor], output: Tensor, cell: Tensor) -> Tensor:
        """The outputs of all steps, one after the other. `output` and `cell` are advanced in place.

        A step lists a row of `inputs` for each sentence that has not ended. Sentences are ordered longest first.
        """
        shape, outputs = self.shape, []
        from_input = self.from_input(inputs)
        for rows in steps:
            live = len(rows)
            gates = self.from_output(output[:live]).add_(from_input.index_select(0, rows))
            write, keep, show = gates[:, : -shape.cell_width].sigmoid_().chunk(3, dim=1)
            candidate = gates[:, -shape.cell_width :].tanh_()
            kept = cell[:live].mul_(keep).addcmul_(write, candidate).clamp_(-shape.cell_clip, shape.cell_clip)
            outputs.append(self.projection(show.mul_(kept.tanh())).clamp_(-shape.output_clip, shape.output_clip))
            output[:live] = outputs[-1]
        return torch.cat(outputs)


class Elmo(nn.Module):
    def __init__(self, shape: ElmoShape) -> None:
        super().__init__()
        self.shape = shape
        self.tokens = TokenEncoder(shape)
        self.lstms = nn.ModuleList(ClippedLstm(shape) for _ in range(2 * shape.layers))  # in the order of `State`
        self.requires_grad_(False)

    def forward(
        self, vectors: Tensor, tokens: Tensor, lengths: list[int], state: State | None = None
    ) -> tuple[Tensor, State]:
        """Every layer of every token, (1 + layers) x N x 2P, and the final state. Nothing is padded.

        `vectors`, U x P, come from `self.tokens`. `tokens`, N, are rows of it: one sentence after the other, each
        with its start and end mark. Without a `state`, every sentence starts from zeros.
        """
        shape = self.shape
        if state is None:
            cell = torch.zeros(len(lengths), shape.cell_width, device=vectors.device)  # float32 at any precision
            state = [(vectors.new_zeros(len(lengths), shape.width), cell)] * len(self.lstms)
        positions = torch.arange(len(tokens), device=tokens.device)
        sentences = positions.split(lengths)
        packed = pack_sequence([torch.stack([row, row.flip(0)], dim=1) for row in sentences], enforce_sorted=False)
        sizes = packed.batch_sizes.tolist()

        layers = vectors.new_empty(1 + shape.layers, len(tokens), 2, shape.width)
        layers[0] = vectors[tokens, None]
        final = []
        for direction, order in enumerate(packed.data.T):
            inputs, rows = vectors, tokens[order]  # so the first layer projects each distinct token once
            for layer in range(shape.layers):
                index = direction * shape.layers + layer
                output, cell = (part[packed.sorted_indices] for part in state[index])
                outputs = self.lstms[index](inputs, rows.split(sizes), output, cell)
                inputs, rows = outputs + inputs if layer else outputs, positions
                layers[1 + layer, order, direction] = inputs
                final.append((output[packed.unsorted_indices], cell[packed.unsorted_indices]))
        return layers.flatten(2), final
