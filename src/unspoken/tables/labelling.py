"""From a table's texts to the columns that `predict` adds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from unspoken.core.errors import UnspokenError
from unspoken.core.labels import UNSURE
from unspoken.core.progress import OnProgress, unwatched
from unspoken.tables import columns
from unspoken.tables.journal import Journal, Predict
from unspoken.tables.output import beside, is_stream, new_file
from unspoken.tables.read import texts_of
from unspoken.tables.table import Batch, Extra, Format, Table
from unspoken.tables.write import is_zipped, write_table

_DECIMALS = 6


@dataclass
class Totals:
    rows: int = 0
    other_script: int = 0
    resumed: int = 0
    notes: tuple[str, ...] = ()

    def __add__(self, other: "Totals") -> "Totals":
        notes = tuple(dict.fromkeys(self.notes + other.notes))
        return Totals(
            self.rows + other.rows, self.other_script + other.other_script, self.resumed + other.resumed, notes
        )


class Labelling:
    """One run over one table. Making it reads the whole table, so that bad input is refused before any scoring."""

    def __init__(self, table: Table, labels: Sequence[str], predict: Predict) -> None:
        self.table = table
        self._predict = predict
        self._text_column = columns.text_column(table)
        prediction, *scores = columns.new_names(labels, table.names)
        self.types = {prediction: str, **dict.fromkeys(scores, float)}
        self.totals = Totals(sum(len(self.texts(batch)) for batch in table.batches()), notes=table.notes)
        if prefix := prediction.removesuffix("prediction"):
            self.totals.notes += (f"The input has a column named like a new one, so all get the prefix '{prefix}'.",)

    def texts(self, batch: Batch) -> list[str]:
        return texts_of(self.table, batch, self._text_column)

    def cells(self, batch: Batch, predict: Predict | None = None) -> list[list[Any]]:
        """The new columns, with None where a row has no answer."""
        answers = (predict or self._predict)(self.texts(batch))
        labels, scores = answers.prediction, np.column_stack([answers.confidence, answers.probabilities])
        missing = np.isnan(scores)
        self.totals.other_script += sum(labels[row] == UNSURE for row in np.flatnonzero(missing[:, 0]))
        return [labels, *np.where(missing, np.array(None), scores.astype(float).round(_DECIMALS)).T.tolist()]

    def write(
        self,
        path: Path | None,
        format: Format,
        job: str,
        on_progress: OnProgress = unwatched,
        journal_file: Path | None = None,
    ) -> None:
        """`job` is everything, apart from the texts, that the answers depend on. The same job resumes.

        The journal lies beside `path` until that is whole, unless the caller looks after a `journal_file`.
        """
        saved = journal_file or (None if path is None or is_stream(path) else beside(path, "progress"))
        journal = saved and Journal(saved, job, self._predict)
        done = 0

        def cells(batch: Batch) -> list[list[Any]]:
            nonlocal done
            on_progress("Labelling rows", done, self.totals.rows)
            done += len(batch.numbers)
            return self.cells(batch, journal.predict if journal else None)

        try:
            with new_file(path, self.table.source.files) as file:
                write_table(file, self.table, Extra(self.types, cells), format, is_zipped(path))
        except OSError as error:
            if saved is None or not saved.exists():
                raise
            raise UnspokenError(
                f"Could not write {path}: {error.strerror or error}. The same command goes on from here."
            ) from error
        self.totals.resumed = journal.resumed if journal else 0
        if saved and not journal_file:
            saved.unlink(missing_ok=True)
