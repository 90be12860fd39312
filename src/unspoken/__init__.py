"""Tells which emotion a text conveys, even when no word names it."""

from importlib import import_module
from typing import TYPE_CHECKING

from unspoken.classifier import Classifier, load
from unspoken.core.errors import UnspokenError
from unspoken.core.records import Prediction

if TYPE_CHECKING:
    from unspoken.ablation import ablate
    from unspoken.api import distill, evaluate, evaluate_predictions, train
    from unspoken.ensembling import ensemble
    from unspoken.text.masking import mask

__all__ = [
    "Classifier",
    "Prediction",
    "UnspokenError",
    "ablate",
    "distill",
    "ensemble",
    "evaluate",
    "evaluate_predictions",
    "load",
    "mask",
    "train",
]

# What predicting does not need is imported on first use.
_MODULES = dict.fromkeys(["distill", "evaluate", "evaluate_predictions", "train"], "api")
_MODULES |= {"ablate": "ablation", "ensemble": "ensembling", "mask": "text.masking"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'unspoken' has no attribute {name!r}")
    return getattr(import_module(f"unspoken.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
