"""Sentence vectors in three dimensions, and whether a group of rows keeps together there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from unspoken.analysis.metrics import Ints
from unspoken.analysis.rows import Bools, Rows
from unspoken.core.model import Floats

Embed = Callable[[Sequence[str]], Floats]
MAX_POINTS = 4000
NEIGHBOURS = 10


@dataclass(frozen=True)
class Projection:
    rows: Ints
    points: Floats  # rows x 3
    variance: list[float]  # the share that each axis explains

    @cached_property
    def _neighbours(self) -> Ints:
        search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(self.rows) - 1)).fit(self.points)
        return search.kneighbors(return_distance=False)

    def togetherness(self, group: Bools) -> float:
        """The share of the group's nearest neighbours that are in the group: near 1 for a cluster of its own."""
        return float(group[self._neighbours[group]].mean())


def project(rows: Rows, embed: Embed) -> Projection | None:
    """A PCA of a random sample of the rows. None with fewer than four different vectors."""
    readable = np.flatnonzero(~np.isnan(rows.confidence))
    sample = np.sort(np.random.default_rng(0).permutation(readable)[:MAX_POINTS])
    vectors = embed([rows.texts[row] for row in sample])
    if vectors.shape[1] < 3 or len({vector.tobytes() for vector in vectors}) < 4:
        return None
    pca = PCA(3, svd_solver="randomized", random_state=0)
    return Projection(sample, pca.fit_transform(vectors), pca.explained_variance_ratio_.tolist())
