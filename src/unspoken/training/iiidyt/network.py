"""The network that a recipe describes, and its inputs."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from unspoken.analysis.metrics import Ints
from unspoken.networks.bilstm import IiidytNetwork
from unspoken.text.tagger import TAGS, tag
from unspoken.training.iiidyt.sentences import Sentence
from unspoken.training.recipes import Iiidyt

WEIGHTS_FILE = "network.safetensors"


def build_network(recipe: Iiidyt, width: int, labels: int) -> IiidytNetwork:
    return IiidytNetwork(
        width=width,
        standardize=recipe.standardize,
        hidden=recipe.hidden,
        lstm_layers=recipe.lstm_layers,
        tags=len(TAGS),
        tag_width=recipe.pos_dim,
        pooling=recipe.pooling,
        head=recipe.head,
        labels=labels,
        word_dropout=recipe.word_dropout,
        sentence_dropout=recipe.sentence_dropout,
        hidden_dropout=recipe.hidden_dropout,
    )


class IiidytInputs:
    def __init__(self, sentences: Sequence[Sentence], features: list[Tensor], recipe: Iiidyt) -> None:
        self.lengths = np.array([len(sentence.tokens) for sentence in sentences], dtype=np.int64)
        self._features = features
        self._tags = [list(map(TAGS.index, tag(sentence.tokens))) for sentence in sentences if recipe.pos_dim]

    def batch(self, rows: Ints) -> tuple[Tensor, ...]:
        features = pad_sequence([self._features[row] for row in rows])
        tags = np.zeros(features.shape[:2], dtype=np.int64)
        for column, row in enumerate(rows if self._tags else ()):
            tags[: self.lengths[row], column] = self._tags[row]
        return features, torch.from_numpy(tags), torch.from_numpy(self.lengths[rows])
