"""What every format is read into: column names, and rows that come in batches."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal, NamedTuple

from unspoken.core.errors import UnspokenError
from unspoken.tables.source import Source

# Enough rows to keep a model busy, and few enough characters to keep memory flat where cells are long.
BATCH_ROWS = 4096
BATCH_CHARACTERS = 8_000_000
MAX_COLUMNS = 16_384  # as in Excel
SAMPLE_ROWS = 300  # that are looked at to find the header and the columns
_CELL_CHARACTERS = 50  # what even an empty cell costs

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
    notes: tuple[str, ...] = ()  # on what was left out, for the user
    native: Any = None  # the Arrow schema of a Parquet file


@dataclass(frozen=True)
class Extra:
    """Columns that a writer adds to a table. It asks for the cells of each batch once, in order."""

    types: dict[str, type]
    cells: Callable[[Batch], list[list[Any]]]


def table_of(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    """A table of texts from no file. It can be read as often as `rows` can."""
    return Table(Source("The input"), "csv", list(names), lambda: batched(Row(*each) for each in enumerate(rows, 1)))


def title_note(rows: Sequence[Sequence[str]]) -> tuple[str, ...]:
    titles = sum(any(map(is_filled, row)) for row in rows)
    return (f"Left out {titles} title row{'s' * (titles > 1)} above the header.",) if titles else ()


def batched(rows: Iterable[Row]) -> Iterator[Batch]:
    held: list[Row] = []
    characters = 0
    for row in rows:
        held.append(row)
        characters += sum(len(str(cell)) + _CELL_CHARACTERS for cell in row.cells)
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
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)


def as_valid_text(cell: Any) -> str | None:
    """Half of a cut-off emoji, which JSON can hold and no other format can, is spelt as JSON spells it."""
    return None if cell is None else as_text(cell).encode(errors="backslashreplace").decode()


def distinct(names: Sequence[str]) -> list[str]:
    """For formats where a name is a key: the second `note` becomes `note_2`."""
    taken = set(names)
    result: dict[str, None] = {}
    for name in names:
        if name in result:
            name = next(each for number in count(2) if (each := f"{name}_{number}") not in taken)
            taken.add(name)
        result[name] = None
    return list(result)
