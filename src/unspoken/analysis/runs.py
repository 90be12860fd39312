"""What training, `ensemble` and `ablate` leave in their folders, read back as numbers."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from unspoken.analysis.metrics import Doubles
from unspoken.analysis.subsets import SELECTION_FILE, Selection
from unspoken.core.errors import UnspokenError

HISTORY_FILE = "history.csv"
STUDY_FILE = "study.json"

Scores = Annotated[list[float], msgspec.Meta(min_length=1)]


class Step(msgspec.Struct, frozen=True):
    step: int
    epoch: float
    learning_rate: float | None = None
    loss: float | None = None
    dev_macro_f1: float | None = None
    dev_accuracy: float | None = None


class VariantScores(msgspec.Struct, frozen=True):
    name: str
    settings: dict[str, Any]  # only what it changes in the base
    grid: str | None
    macro_f1: Scores  # one for each seed
    accuracy: Scores


class Study(msgspec.Struct, frozen=True):
    base: str
    variants: list[VariantScores]

    def __post_init__(self) -> None:
        if self.base not in (variant.name for variant in self.variants):
            raise ValueError("The base is not among the variants")

    @property
    def base_variant(self) -> VariantScores:
        return next(variant for variant in self.variants if variant.name == self.base)

    def grids(self) -> dict[str, list[VariantScores]]:
        grids = defaultdict(list)
        for variant in self.variants:
            if variant.grid is not None:
                grids[variant.grid].append(variant)
        return grids


def read_history(folder: Path) -> list[Step]:
    if not (folder / HISTORY_FILE).is_file():
        return []
    with (folder / HISTORY_FILE).open(newline="") as file:
        rows = [{name: cell for name, cell in row.items() if cell} for row in csv.DictReader(file)]
    return msgspec.convert(rows, list[Step], strict=False)


def read_selection(folder: Path) -> Selection | None:
    path = folder / SELECTION_FILE
    return msgspec.json.decode(path.read_bytes(), type=Selection) if path.is_file() else None


def read_study(folder: Path) -> Study:
    if not (folder / STUDY_FILE).is_file():
        raise UnspokenError(f"{folder} has no {STUDY_FILE}. Give --study a folder that `unspoken ablate` wrote.")
    try:
        return msgspec.json.decode((folder / STUDY_FILE).read_bytes(), type=Study)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UnspokenError(f"{folder / STUDY_FILE} is damaged: {error}.") from error


def curve(history: Sequence[Step], measure: str, most: int) -> Doubles:
    """Rows of epoch and value. Where there are too many, each is the mean of a stretch of steps."""
    points = np.array([(step.epoch, value) for step in history if (value := getattr(step, measure)) is not None])
    if len(points) > most:
        points = np.array([part.mean(axis=0) for part in np.array_split(points, most)])
    return points.reshape(-1, 2)


def varying_axes(grid: Sequence[VariantScores]) -> dict[str, list[str]]:
    """Each axis's name, and every variant's value on it. Settings that always move together are one axis."""
    axes = defaultdict(list)
    for key in dict.fromkeys(key for variant in grid for key in variant.settings):
        values = tuple(str(variant.settings.get(key)) for variant in grid)
        if len(set(values)) > 1:
            axes[values].append(key)
    return {" and ".join(keys): list(values) for values, keys in axes.items()}
