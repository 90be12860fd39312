"""JSON Lines: one object on each line."""

import json
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from unspoken.core.errors import UnspokenError
from unspoken.tables.source import Source, read_lines
from unspoken.tables.table import Extra, Row, Table, as_text, batched, distinct

MAX_KEYS = 2_000


def is_json_lines(file: IO[bytes], source: Source) -> bool:
    if source.suffix in (".jsonl", ".ndjson", ".json"):
        return True
    first = next((line for line in read_lines(file, source, "") if line.strip()), "")
    try:
        return bool(_object(first, 1, source))
    except UnspokenError:
        return False


def read_json_lines(file: IO[bytes], source: Source) -> Table:
    def objects() -> Iterator[tuple[int, dict[str, Any], str]]:
        for number, line in enumerate(read_lines(file, source, ""), 1):
            if line := line.strip():
                yield number, _object(line, number, source), line

    names: dict[str, None] = {}
    for number, record, _ in objects():  # any line may bring a new key
        names.update(dict.fromkeys(record))
        if len(names) > MAX_KEYS:
            raise UnspokenError(f"{source}, row {number}: the limit is {MAX_KEYS:,} different keys.")
    keys = list(names) or ["text"]

    def rows() -> Iterator[Row]:
        return (Row(number, [record.get(key) for key in keys], line) for number, record, line in objects())

    return Table(source, "jsonl", keys, lambda: batched(rows()))


def _object(line: str, number: int, source: Source) -> dict[str, Any]:
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise UnspokenError(f"{source}, row {number}: not JSON Lines, which has one whole {{...}} object on each line.")
    return record


def json_lines(table: Table, extra: Extra) -> Iterator[str]:
    """A line that was read as JSON is continued rather than written anew, which keeps each number's spelling."""
    encode = msgspec.json.Encoder(decimal_format="number", enc_hook=as_text).encode
    names = distinct(table.names)
    for batch in table.batches():
        lines = batch.native
        if table.format != "jsonl":
            lines = [encode(dict(zip(names, row, strict=True))).decode() for row in zip(*batch.columns, strict=True)]
        for line, *cells in zip(lines, *extra.cells(batch), strict=True):
            start = line[:-1].rstrip()
            end = encode(dict(zip(extra.types, cells, strict=True))).decode()[1:]
            yield f"{start}{',' if cells and start != '{' else ''}{end}\n"
