"""Which texts hold which tokens, and which patterns around the blank."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import sparse

from unspoken.analysis.metrics import Ints
from unspoken.analysis.rows import Bools
from unspoken.text.blank import BLANK, BLANK_PATTERN, has_blank
from unspoken.text.tokens import is_emoji, is_hashtag, token_spans

Kind = Literal["pattern", "emoji", "hashtag", "word", "token"]
_CONTEXTS = ((1, 0), (0, 1), (1, 1), (2, 0), (0, 2))  # tokens before and after the blank


@dataclass(frozen=True)
class Features:
    names: list[str]
    kinds: np.ndarray  # a `Kind` for each name
    matrix: sparse.csc_array  # texts x names, 1 where the text holds it

    @cached_property
    def counts(self) -> Ints:
        return np.diff(self.matrix.indptr).astype(np.int64)

    def rows_with(self, feature: int) -> Ints:
        return self.matrix.indices[self.matrix.indptr[feature] : self.matrix.indptr[feature + 1]]

    def holds(self, kind: Kind) -> Bools:
        return self.matrix @ (self.kinds == kind).astype(np.int64) > 0

    def most_frequent(self, kind: Kind, limit: int, least: int) -> list[int]:
        found = np.flatnonzero((self.kinds == kind) & (self.counts >= least))
        return found[np.argsort(-self.counts[found], kind="stable")][:limit].tolist()

    def by_label(self, labels: Ints) -> tuple[Ints, Ints, Ints]:
        """Every feature and label that meet, and in how many texts."""
        one_hot = sparse.csr_array((np.ones_like(labels), (np.arange(len(labels)), labels)))
        pairs = (self.matrix.T @ one_hot).tocoo()
        return pairs.row, pairs.col, pairs.data

    def take(self, kept: Bools) -> "Features":
        return Features(self.names, self.kinds, self.matrix[kept])


def find_features(texts: Sequence[str]) -> Features:
    positions: dict[str, int] = {}
    columns, ends = array("q"), [0]
    for text in texts:
        columns.extend({positions.setdefault(name, len(positions)) for name in _names(text)})
        ends.append(len(columns))
    matrix = sparse.csr_array((np.ones(len(columns), dtype=np.int8), columns, ends), shape=(len(texts), len(positions)))
    return Features(list(positions), np.array([_kind(name) for name in positions], dtype=str), matrix.tocsc())


def without(text: str, names: set[str]) -> str:
    """The text with a space in place of each of these tokens."""
    parts, start = [], 0
    for begin, end in token_spans(text):
        if _name(text[begin:end]) in names:
            parts.append(text[start:begin].strip())
            start = end
    return " ".join(filter(None, [*parts, text[start:].strip()]))


def _name(token: str) -> str:
    """One name whatever the letter case, and whether or not an emoji asks to be drawn in colour."""
    return token.lower().replace("\ufe0f", "") or token


def _names(text: str) -> Iterator[str]:
    spans = token_spans(text)
    for position, (start, end) in enumerate(spans):
        if text[start] != "[" or not has_blank(text[start:end]):
            yield _name(text[start:end])
            continue
        for before, after in _CONTEXTS:
            if before <= position < len(spans) - after:
                pattern = text[spans[position - before][0] : spans[position + after][1]]
                yield BLANK_PATTERN.sub(BLANK, " ".join(_name(pattern).split()))


def _kind(name: str) -> Kind:
    if BLANK in name:
        return "pattern"
    if is_emoji(name):
        return "emoji"
    if is_hashtag(name):
        return "hashtag"
    return "word" if name[0].isalpha() and "/" not in name else "token"
