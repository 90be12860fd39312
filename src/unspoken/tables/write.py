"""A table, with or without new columns, into a file of any format."""

import csv
import gzip
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, cast

from unspoken.core.errors import UnspokenError
from unspoken.tables.json_lines import json_lines
from unspoken.tables.output import is_stream, new_file
from unspoken.tables.source import suffix_of
from unspoken.tables.table import Extra, Format, Table, as_text, table_of

FORMATS: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
    ".txt": "labels",
    ".labels": "labels",
}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def format_of(path: Path | str | None) -> Format:
    if path is not None and suffix_of(path) in FORMATS:
        return FORMATS[suffix_of(path)]
    if is_stream(path):
        return "csv"
    raise UnspokenError(f"Cannot tell the format of {path}. End its name in one of {', '.join(FORMATS)}.")


def write_rows(
    path: Path | str | None, names: Sequence[str], rows: Iterable[Sequence[str]], inputs: Iterable[Path | str] = ()
) -> None:
    """Write rows of texts under a header, in the format that `path` names. A .txt file gets TSV."""
    format = format_of(path)
    table = table_of(names, list(rows) if format == "xlsx" else rows)  # Excel's limits take a pass of their own
    with new_file(path, inputs) as file:
        write_table(file, table, Extra({}, lambda batch: []), "tsv" if format == "labels" else format, is_zipped(path))


def is_zipped(path: Path | str | None) -> bool:
    return str(path).lower().endswith(".gz")


def write_table(file: IO[bytes], table: Table, extra: Extra, format: Format, zipped: bool = False) -> None:
    terminal = file.isatty()
    if terminal and format in ("parquet", "xlsx"):
        raise UnspokenError(f"A terminal cannot show {format}. Name a file with -o.")
    with ExitStack() as stack:
        if zipped:
            file = cast(IO[bytes], stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0)))
        if format == "parquet":
            from unspoken.tables.parquet import write_parquet

            write_parquet(file, table, extra)
        elif format == "xlsx":
            from unspoken.tables.excel import write_excel

            write_excel(file, table, extra)
        else:
            for line in _lines(table, extra, format):
                file.write((_CONTROL.sub("\ufffd", line) if terminal else line).encode(errors="backslashreplace"))


def _lines(table: Table, extra: Extra, format: Format) -> Iterator[str]:
    if format == "jsonl":
        yield from json_lines(table, extra)
    elif format == "labels":
        yield from (f"{label or ''}\n" for batch in table.batches() for label in extra.cells(batch)[0])
    else:
        # Only a writer that ends its lines in CRLF quotes a cell with a lone CR, so the ending is changed afterwards.
        echo: Any = SimpleNamespace(write=lambda line: line[:-2] + "\n")
        line_of = csv.writer(echo, delimiter="\t" if format == "tsv" else ",").writerow
        yield line_of([*table.names, *extra.types])
        for batch in table.batches():
            yield from (line_of(map(as_text, row)) for row in zip(*batch.columns, *extra.cells(batch), strict=True))
