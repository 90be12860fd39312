"""Tells which emotion a text conveys, even when no word names it."""

from unspoken.ablation import ablate
from unspoken.api import distill, evaluate, evaluate_predictions, train
from unspoken.classifier import Classifier, load
from unspoken.core.errors import UnspokenError
from unspoken.core.records import Prediction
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
