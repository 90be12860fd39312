"""Files of lines: CSV and TSV, the shared task's label TAB text, and plain lines."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import IO, Any

from unspoken.core.errors import UnspokenError
from unspoken.tables.layout import NO_SEPARATOR, Layout, find_layout, grid_of
from unspoken.tables.source import MAX_LINE_CHARACTERS, Source, read_lines
from unspoken.tables.table import MAX_COLUMNS, SAMPLE_ROWS, Row, Table, batched, fitted, title_note

_SAMPLE_CHARACTERS = 2_000_000
# A quoted first cell, a doubled quote in a quoted last cell, or the end of a cell that holds a line break.
_CSV_QUOTING = re.compile(r'^"|\t"[^"]*""|^[^\t]*"\s*$')

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


def read_delimited(file: IO[bytes], source: Source) -> Table:
    lines = partial(read_lines, file, source)
    # Where LF ends the lines, a CR outside quotes is part of a text.
    newline = "\n" if any(line.endswith("\n") for line in islice(lines(""), SAMPLE_ROWS)) else ""
    sample = _sample(lines(newline))
    try:
        layout = find_layout(sample, source)
    except csv.Error as error:
        raise UnspokenError(f"{source}: the limit is {MAX_LINE_CHARACTERS:,} characters a cell.") from error
    if len(layout.names) > MAX_COLUMNS:
        raise UnspokenError(f"{source} has {len(layout.names):,} columns; the limit is {MAX_COLUMNS:,}.")
    quoted = _is_quoted(lambda: islice(lines(newline), layout.skip, None), layout)

    def rows() -> Iterator[Row]:
        found = _quoted_rows(lines(""), layout, source) if quoted else _plain_rows(lines(newline), layout, source)
        return fitted(islice(found, layout.skip, None), len(layout.names), source)

    notes = title_note(grid_of(sample, layout.separator)[: layout.titles])
    return Table(source, "csv", layout.names, lambda: batched(rows()), notes)


def _sample(lines: Iterator[str]) -> list[str]:
    sample: list[str] = []
    characters = 0
    for line in islice(lines, SAMPLE_ROWS):
        sample.append(line)
        if (characters := characters + len(line)) > _SAMPLE_CHARACTERS:
            break
    return sample


def _is_quoted(lines: Callable[[], Iterator[str]], layout: Layout) -> bool:
    """Many programs write TSV, or a single column, with no quoting. Then quotes do not pair up as CSV's do."""
    if layout.separator == NO_SEPARATOR:
        return layout.quoted and _parses(lines(), layout)
    if layout.separator != "\t":
        return True
    if not layout.quoted and not (any(map(_CSV_QUOTING.search, lines())) and _parses(lines(), layout)):
        return False
    is_row_a_line = all(line.count("\t") == len(layout.names) - 1 for line in lines() if line.strip())
    return not is_row_a_line or all(_parses([line], layout) for line in lines() if '"' in line)


def _reader(lines: Iterable[str], layout: Layout) -> Any:
    spaced = len(layout.names) > 1 and all(name.startswith(" ") for name in layout.names[1:])  # as in `id, text`
    return csv.reader(lines, delimiter=layout.separator, skipinitialspace=spaced, strict=True)


def _parses(lines: Iterable[str], layout: Layout) -> bool:
    try:
        for _ in _reader(lines, layout):
            pass
    except csv.Error:
        return False
    return True


def _quoted_rows(lines: Iterator[str], layout: Layout, source: Source) -> Iterator[Row]:
    reader = _reader(lines, layout)
    number = 1
    try:
        for cells in reader:
            yield Row(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        problem = "is too long, or its quote" if "limit" in str(error) else "has a quote that"
        raise UnspokenError(
            f'{source}, row {number}: a cell {problem} is not closed at its end. Inside quotes, write " as "".'
        ) from error


def _plain_rows(lines: Iterator[str], layout: Layout, source: Source) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        cells = line.removesuffix("\n").removesuffix("\r").split(layout.separator, len(layout.names) - 1)
        if len(cells) < len(layout.names) and line.strip() and number > layout.skip:
            raise UnspokenError(f"{source}, row {number}: expected a label, a tab and a text, but there is no tab.")
        yield Row(number, cells)
