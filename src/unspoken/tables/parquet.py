"""Parquet, through Arrow, which reads page by page however large a row group is."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from unspoken.core.errors import UnspokenError, first_line
from unspoken.tables.source import Source
from unspoken.tables.table import BATCH_CHARACTERS, BATCH_ROWS, Batch, Extra, Table, as_valid_text, distinct

_PIECE_ROWS = 32
_TYPES = {
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
    frozenset({date}): pa.date32(),
    frozenset({datetime}): pa.timestamp("us"),
}


class ArrowColumns(Sequence[Any]):
    """Turns a column into Python values only when it is asked for."""

    def __init__(self, arrow: pa.Table, source: Source) -> None:
        self._arrow, self._source = arrow, source

    def __len__(self) -> int:
        return self._arrow.num_columns

    def __getitem__(self, index: Any) -> list[Any]:
        column = self._arrow.column(index)
        if getattr(column.type, "unit", None) == "ns":  # finer than Python's times
            column = column.cast(pa.string())
        try:
            return column.to_pylist()
        except (OverflowError, ValueError) as error:  # such as a date past the year 9999, or text that is not UTF-8
            name = self._arrow.column_names[index]
            raise UnspokenError(
                f"{self._source}: cannot read the column {name[:60]!r} ({first_line(error)}). "
                "Unless it holds the texts, Parquet output keeps it as it is."
            ) from error


def read_parquet(file: IO[bytes], source: Source) -> Table:
    def batches() -> Iterator[Batch]:
        start = 1
        try:
            for arrow in _joined(parquet.iter_batches(_PIECE_ROWS, use_threads=False)):
                yield Batch(range(start, start + len(arrow)), ArrowColumns(arrow, source), arrow)
                start += len(arrow)
        except (pa.ArrowException, OSError) as error:
            raise UnspokenError(f"{source} is a damaged Parquet file: {first_line(error)}") from error

    try:
        parquet = pq.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise UnspokenError(f"{source} cannot be read as Parquet: {first_line(error)}") from error
    return Table(source, "parquet", parquet.schema_arrow.names, batches, native=parquet.schema_arrow)


def _joined(pieces: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    held: list[pa.RecordBatch] = []
    size = 0
    for piece in pieces:
        held.append(piece)
        size += sum((each.dictionary_decode() if pa.types.is_dictionary(each.type) else each).nbytes for each in piece)
        if len(held) * _PIECE_ROWS >= BATCH_ROWS or size >= BATCH_CHARACTERS:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)


def write_parquet(file: IO[bytes], table: Table, extra: Extra) -> None:
    schema = _schema(table)
    added = [pa.field(name, _arrow_type({kind})) for name, kind in extra.types.items()]
    with pq.ParquetWriter(file, pa.schema([*schema, *added], schema.metadata)) as writer:
        for batch in table.batches():
            old = batch.native.columns if table.format == "parquet" else map(_array, batch.columns, schema)
            writer.write_table(pa.table([*old, *map(_array, extra.cells(batch), added)], schema=writer.schema))


def _array(cells: Sequence[Any], field: pa.Field) -> pa.Array:
    return pa.array(list(map(as_valid_text, cells)) if field.type == pa.string() else cells, field.type)


def _schema(table: Table) -> pa.Schema:
    """A column keeps its type if all its cells share a plain one, and is text otherwise."""
    if table.format == "parquet":
        return table.native
    seen: list[set[type]] = [set() for _ in table.names]
    for batch in table.batches() if table.format != "csv" else ():
        for kinds, column in zip(seen, batch.columns, strict=True):
            kinds.update(_kind(cell) for cell in column if cell is not None)
    names = distinct([as_valid_text(name) or "" for name in table.names])
    return pa.schema(zip(names, map(_arrow_type, seen), strict=True))


def _kind(cell: Any) -> Any:
    """An integer that a float would round is a kind of its own, and one beyond 64 bits is text."""
    if type(cell) is int and abs(cell) > 2**53:
        return "long" if abs(cell) < 2**63 else str
    return type(cell)


def _arrow_type(kinds: set[Any]) -> pa.DataType:
    return pa.int64() if kinds - {int} == {"long"} else _TYPES.get(frozenset(kinds), pa.string())
