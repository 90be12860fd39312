"""From a table's texts to the columns that `predict` adds."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from unspoken.core.errors import UnspokenError
from unspoken.core.labels import UNSURE
from unspoken.core.records import Predictions
from unspoken.tables import columns
from unspoken.tables.journal import Journal, Predict
from unspoken.tables.output import beside, is_stream, new_file
from unspoken.tables.read import texts_of
from unspoken.tables.table import Batch, Extra, Format, Table
from unspoken.tables.write import is_zipped, write_table

_CALL_CHARACTERS = 600_000  # a tokenizer needs far more memory than its texts do
_DECIMALS = 6


class Labelling:
    """One run over one table. Making it reads the whole table, so that bad input is refused before any scoring."""

    def __init__(self, table: Table, labels: Sequence[str], predict: Predict) -> None:
        self.table = table
        self.text_column = columns.text_column(table)
        self.types = new_types(labels, table.names)
        self.rows = sum(len(self.texts(batch)) for batch in table.batches())
        self.other_script = 0
        self.resumed = 0
        self._predict = predict

    def texts(self, batch: Batch) -> list[str]:
        return texts_of(self.table, batch, self.text_column)

    def cells(self, batch: Batch, predict: Predict | None = None) -> list[list[Any]]:
        cells = new_cells(self.texts(batch), predict or self._predict)
        self.other_script += count_other_script(cells)
        return cells

    def write(
        self, path: Path | None, format: Format, job: str, advance: Callable[[int], object] = lambda rows: None
    ) -> None:
        """`job` is everything, apart from the texts, that the answers depend on. The same job resumes."""
        saved = None if path is None or is_stream(path) else beside(path, "progress")
        journal = saved and Journal(saved, job, self._predict)

        def cells(batch: Batch) -> list[list[Any]]:
            result = self.cells(batch, journal.predict if journal else None)
            advance(len(batch.numbers))
            return result

        try:
            with new_file(path, self.table.source.files) as file:
                write_table(file, self.table, Extra(self.types, cells), format, is_zipped(path))
        except OSError as error:
            if saved is None or not saved.exists():
                raise
            raise UnspokenError(
                f"Could not write {path}: {error.strerror or error}. The same command goes on from here."
            ) from error
        if saved and journal:
            self.resumed = journal.resumed
            saved.unlink(missing_ok=True)


def new_types(labels: Sequence[str], taken: Sequence[str]) -> dict[str, type]:
    prediction, *scores = columns.new_names(labels, taken)
    return {prediction: str, **dict.fromkeys(scores, float)}


def new_cells(texts: list[str], predict: Predict) -> list[list[Any]]:
    """The new columns, with None where a row has no answer."""
    parts = [predict(part) for part in _calls(texts)]
    scores = np.vstack([_scores(part) for part in parts])
    cells = np.where(np.isnan(scores), np.array(None), scores)
    return [[label for part in parts for label in part.prediction], *cells.T.tolist()]


def count_other_script(cells: list[list[Any]]) -> int:
    return sum(label == UNSURE and confidence is None for label, confidence in zip(*cells[:2], strict=True))


def _scores(answers: Predictions) -> np.ndarray:
    return np.column_stack([answers.confidence, answers.probabilities]).astype(np.float64).round(_DECIMALS)


def _calls(texts: list[str]) -> Iterator[list[str]]:
    start = characters = 0
    for end, text in enumerate(texts, 1):
        characters += len(text)
        if characters >= _CALL_CHARACTERS or end == len(texts):
            yield texts[start:end]
            start, characters = end, 0
