"""Predictions as a dataframe."""

from typing import Any

from unspoken.core.records import Predictions
from unspoken.tables.columns import new_names


def prediction_frame(predictions: Predictions, like: object = None) -> Any:
    """The columns that `predict` adds: in pandas, with its index, if `like` is a pandas series, and else in Polars."""
    name, *score_names = new_names(predictions.labels)
    scores = dict(zip(score_names, [predictions.confidence, *predictions.probabilities.T], strict=True))
    if type(like).__module__.partition(".")[0] == "pandas":
        import pandas as pd

        if isinstance(like, pd.Series):
            return pd.DataFrame({name: predictions.prediction, **scores}, index=like.index)

    import polars as pl

    return pl.DataFrame({name: pl.Series(predictions.prediction, dtype=pl.String), **scores}, nan_to_null=True)
