"""Tells which emotion a text conveys, even when no word names it."""

from unspoken.api import distill, evaluate, train
from unspoken.classifier import Classifier, load
from unspoken.core.errors import UnspokenError
from unspoken.core.records import Prediction

__all__ = ["Classifier", "Prediction", "UnspokenError", "distill", "evaluate", "load", "train"]
