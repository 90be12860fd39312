"""What every format is read into: column names, and rows that come in batches."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from unspoken.core.errors import UnspokenError
from unspoken.tables.source import Source

# Enough rows to keep a model busy, and few enough characters to keep memory flat where cells are long.
BATCH_ROWS = 4096
BATCH_CHARACTERS = 2_000_000

Format = Literal["csv", "tsv", "jsonl", "parquet", "xlsx", "labels"]


class Row(NamedTuple):
    number: int  # as the user sees it: the line in an editor, or the row in a spreadsheet
    cells: Sequence[Any]
    native: Any = None  # what only the same format can give back: a JSON line, or Excel's number formats


@dataclass(frozen=True)
class Batch:
    numbers: Sequence[int]
    columns: Sequence[Sequence[Any]]
    native: Any = None  # that of each row, or an Arrow table


@dataclass(frozen=True)
class Table:
    source: Source
    format: Format
    names: list[str]  # may repeat, or be empty
    batches: Callable[[], Iterator[Batch]]  # each call starts again at the first row
    title_rows: int = 0  # rows above the header, which are left out


def batched(rows: Iterable[Row]) -> Iterator[Batch]:
    held: list[Row] = []
    characters = 0
    for row in rows:
        held.append(row)
        characters += sum(len(str(cell)) + 4 for cell in row.cells)
        if len(held) == BATCH_ROWS or characters >= BATCH_CHARACTERS:
            yield _batch(held)
            held, characters = [], 0
    if held:
        yield _batch(held)


def _batch(rows: list[Row]) -> Batch:
    numbers, cells, native = zip(*rows, strict=True)
    return Batch(numbers, list(zip(*cells, strict=True)), native)


def fitted(rows: Iterable[Row], width: int, source: Source) -> Iterator[Row]:
    """Rows of one width. An empty row is left out, but in a single column it is an empty text."""
    for number, cells, native in rows:
        if width > 1 and not any(map(is_filled, cells)):
            continue
        if any(map(is_filled, cells[width:])):
            raise UnspokenError(
                f"{source}, row {number}: {len(cells)} cells, but the header has {width}. "
                "Put quotes around a text that holds the separator."
            )
        yield Row(number, [*cells[:width], *[None] * (width - len(cells))], native)


def is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def as_text(cell: Any) -> str:
    """A cell as a format without types holds it."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, bool | list | dict):
        return json.dumps(cell, ensure_ascii=False, default=as_text)
    return cell.hex() if isinstance(cell, bytes) else str(cell)
