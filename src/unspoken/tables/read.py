"""The one reader behind every command."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np

from unspoken.core.errors import UnspokenError
from unspoken.core.inputs import MAX_TEXT_CHARACTERS
from unspoken.core.labels import label_key
from unspoken.core.records import Predictions
from unspoken.tables import columns, header
from unspoken.tables.delimited import read_delimited
from unspoken.tables.json_lines import is_json_lines, read_json_lines
from unspoken.tables.source import Source, open_bytes, starts_with
from unspoken.tables.table import Batch, Table, as_text, is_filled

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Contents:
    """A whole table, with every cell as text."""

    table: Table
    columns: list[list[str]]
    numbers: list[int]  # of the rows, as the user sees them in the file
    text_column: int
    labels: list[str] | None  # gold, with "" where a row has none; None without a label column or --labels

    @property
    def names(self) -> list[str]:
        return self.table.names

    @property
    def texts(self) -> list[str]:
        return self.columns[self.text_column]

    @cached_property
    def predictions(self) -> Predictions | None:
        """Those that the file holds. With no p_ columns their `labels` are empty."""
        return _predictions(self)


@contextmanager
def open_table(source: Source) -> Iterator[Table]:
    """Tell the format by the content first, since names mislead: the shared task's TSV files end in .csv."""
    with open_bytes(source) as file:
        if not file.read(1):
            raise UnspokenError(f"{source} is empty.")
        is_excel = starts_with(file, b"PK\x03\x04")
        if source.sheet is not None and not is_excel:
            raise UnspokenError(f"{source} is not an Excel file, so --sheet does not apply.")
        if starts_with(file, b"\xd0\xcf\x11\xe0"):
            raise UnspokenError(f"{source} is an old or password-protected Excel file. Save it as plain .xlsx.")
        if is_excel or source.suffix == ".xlsx":
            from unspoken.tables.excel import read_excel

            yield read_excel(file, source)
        elif starts_with(file, b"PAR1\x15") or source.suffix == ".parquet":
            from unspoken.tables.parquet import read_parquet

            yield read_parquet(file, source)
        elif is_json_lines(file, source):
            yield read_json_lines(file, source)
        else:
            yield read_delimited(file, source)


def texts_of(table: Table, batch: Batch, column: int) -> list[str]:
    cells = batch.columns[column]
    texts = [as_text(cell) for cell in cells]
    for number, cell, text in zip(batch.numbers, cells, texts, strict=True):
        if isinstance(cell, list | dict):
            raise UnspokenError(f"{table.source}, row {number}: {table.names[column]!r} is a nested value, not a text.")
        if len(text) > MAX_TEXT_CHARACTERS:
            raise UnspokenError(
                f"{table.source}, row {number}: the text has {len(text):,} characters; "
                f"the limit is {MAX_TEXT_CHARACTERS:,}."
            )
    return texts


def stream_texts(source: Source) -> Iterator[str]:
    """Each row's text, "" where it is empty, in flat memory."""
    with open_table(source) as table:
        column = columns.text_column(table)
        _tell_notes(table)
        for batch in table.batches():
            yield from texts_of(table, batch, column)


def read_texts(source: Source) -> list[str]:
    return list(stream_texts(source))


def read_labelled(source: Source, *, borrowed_names: bool = False) -> tuple[list[str], list[str]]:
    """Texts and their gold labels. A row that has neither is left out.

    With `borrowed_names`, the source's column names were given for another file, and apply where this one has them.
    """
    with open_table(source) as table:
        texts, labels = _gold(_without_absent_names(table) if borrowed_names else table)
    return list(compress(texts, labels)), list(filter(None, labels))


def read_answered(source: Source, predictions: Path | str) -> tuple[list[str | None], list[str]]:
    """Predictions and gold labels. A row with neither text nor label may have a line among the predictions, or none."""
    with open_table(source) as table:
        _, labels = _gold(table)
    predicted, gold = read_predictions(predictions, source.encoding), list(filter(None, labels))
    if len(predicted) == len(labels):
        kept = list(compress(predicted, labels))
        if predicted[-1] or kept.count(None) + labels.count("") == predicted.count(None):  # no stray line at the end
            return kept, gold
    while len(predicted) > len(gold) and predicted[-1] is None:
        predicted.pop()
    return predicted, gold


def read_contents(source: Source) -> Contents:
    """Everything in a file. Its placeholder labels, if that is what it has, count as none."""
    with open_table(source) as table:
        contents = _contents(table, header.SURE_LABEL_NAMES)  # where labels are optional, `category` is not one
    return replace(contents, labels=None) if _is_placeholder(contents.labels or [], source) else contents


def read_predictions(path: Path | str, encoding: str = "utf-8") -> list[str | None]:
    """The labels in a submission, in a label TAB text file or in the output of `predict`; None where one is empty."""
    with open_table(Source(path, encoding=encoding)) as table:
        return [label or None for label in _label_list(table, columns.predicted_column(table))]


def _gold(table: Table) -> tuple[list[str], list[str]]:
    """Every row's text and label, once it is clear that the labels are real and that each text has one."""
    source, contents = table.source, _contents(table, header.LABEL_NAMES)
    if contents.labels is None:
        raise columns.no_label_column(table)
    rows = zip(contents.numbers, contents.texts, contents.labels, strict=True)
    if unlabelled := [number for number, text, label in rows if text.strip() and not label]:
        more = f", as in {len(unlabelled) - 1:,} more" if len(unlabelled) > 1 else ""
        raise UnspokenError(f"{source}, row {unlabelled[0]}: a text with no label{more}. Label it, or remove the row.")
    if not (labels := list(filter(None, contents.labels))):
        raise UnspokenError(f"{source} has no labelled rows.")
    if _is_placeholder(labels, source):
        raise UnspokenError(
            f"{source} has the label {labels[0]!r} on every row, which is the shared task's placeholder. "
            "Give the real labels with --labels FILE."
        )
    return contents.texts, contents.labels


def _is_placeholder(labels: list[str], source: Source) -> bool:
    return source.labels_file is None and len(labels) > 1 and len({label_key(label) for label in labels}) == 1


def _without_absent_names(table: Table) -> Table:
    def if_present(name: str | None) -> str | None:
        if name is None or columns.has_column(table, name):
            return name
        log.warning(f"{table.source} has no column named {name!r}, so that column is found as if it were not named.")
        return None

    text, label = if_present(table.source.text_column), if_present(table.source.label_column)
    return replace(table, source=replace(table.source, text_column=text, label_column=label))


def _tell_notes(table: Table) -> None:
    for note in table.notes:
        log.warning(f"{table.source}: {note}")


def _label_list(table: Table, column: int | None) -> list[str]:
    if column is None:
        raise UnspokenError(f"{table.source} needs one label on each line, or a column named prediction or label.")
    labels = [as_text(cell).strip() for batch in table.batches() for cell in batch.columns[column]]
    if len(table.names) > 1:
        return labels
    # A lone column may or may not have a header, and only a usual name tells the two apart.
    lines = labels if table.names == ["text"] else [table.names[0].strip(), *labels]
    return lines[1:] if lines and header.is_named(lines[0], header.LABEL_NAMES | {"prediction"}) else lines


def _contents(table: Table, label_names: frozenset[str]) -> Contents:
    source = table.source
    text = columns.text_column(table)
    label = None if source.labels_file else columns.label_column(table, text, label_names)
    cells: list[list[str]] = [[] for _ in table.names]
    numbers: list[int] = []
    for batch in table.batches():
        numbers += batch.numbers
        for index, column in enumerate(cells):
            column += texts_of(table, batch, text) if index == text else map(as_text, batch.columns[index])
    labels = None if label is None else [cell.strip() for cell in cells[label]]
    if source.labels_file:
        labels = _labels_from(source.labels_file, table, cells[text])
    _tell_notes(table)
    return Contents(table, cells, numbers, text, labels)


def _labels_from(path: Path | str, table: Table, texts: list[str]) -> list[str]:
    """A label for each row. Where the counts differ, empty lines in either file stand for no row."""
    with open_table(Source(path, encoding=table.source.encoding)) as file:
        labels = _label_list(file, 0 if len(file.names) == 1 else columns.label_column(file, text=-1))
    if len(labels) != len(texts) or labels[-1:] == [""]:
        labels = [label for label in labels if label]
    if len(labels) == len(texts):
        return labels
    if len(table.names) == 1 and len(labels) == sum(map(is_filled, texts)):
        rest = iter(labels)
        return [next(rest) if is_filled(text) else "" for text in texts]
    raise UnspokenError(f"{path} has {len(labels):,} labels, but {table.source} has {len(texts):,} rows.")


def _predictions(contents: Contents) -> Predictions | None:
    found = {name: contents.columns[index] for name, index in columns.prediction_columns(contents.names).items()}
    if not found:
        return None
    labels = tuple(name.removeprefix("p_") for name in found if name.startswith("p_"))
    scores = np.full((len(contents.numbers), 1 + len(labels)), np.nan, dtype=np.float32)
    for position, name in enumerate(["confidence", *(f"p_{label}" for label in labels)]):
        for row, cell in enumerate(found.get(name, ())):
            try:
                scores[row, position] = float(cell.strip().replace(",", ".") or "nan")
            except ValueError as error:
                raise UnspokenError(
                    f"{contents.table.source}, row {contents.numbers[row]}: {name} is {cell[:40]!r}, not a number."
                ) from error
    return Predictions(labels, [cell.strip() or None for cell in found["prediction"]], scores[:, 0], scores[:, 1:])
