"""Files of lines: CSV and TSV, the shared task's label TAB text, and plain lines."""

import csv
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import IO

from unspoken.core.errors import UnspokenError
from unspoken.core.labels import EMOTIONS, NEUTRAL, label_key
from unspoken.tables import header
from unspoken.tables.source import MAX_LINE_CHARACTERS, Source, read_lines
from unspoken.tables.table import Row, Table, batched, fitted, title_note

_SEPARATORS = ("\t", ",", ";", "|")
_NO_SEPARATOR = "\uffff"  # not a character, so it splits nothing
_SAMPLE_LINES = 300

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


@dataclass(frozen=True)
class _Layout:
    separator: str
    names: list[str]
    skip: int = 0  # rows up to and with the header
    quoted: bool = False


def read_delimited(file: IO[bytes], source: Source) -> Table:
    lines = partial(read_lines, file, source)
    sample = [line[:10_000] for line in islice(lines(""), _SAMPLE_LINES)]
    # Where LF ends the lines, a CR outside quotes is part of a text.
    newline = "\n" if any(line.endswith("\n") for line in sample) else ""
    layout = _layout([line[:10_000] for line in islice(lines(newline), _SAMPLE_LINES)], source)
    if layout.quoted and _quotes_are_text(lambda: lines(newline), layout):
        layout = replace(layout, quoted=False)

    def rows() -> Iterator[Row]:
        found = (
            _quoted_rows(lines(""), layout, source) if layout.quoted else _plain_rows(lines(newline), layout, source)
        )
        return fitted(islice(found, layout.skip, None), len(layout.names), source)

    notes = title_note(_grid(sample, layout.separator)[: max(layout.skip - 1, 0)])
    return Table(source, "csv", layout.names, lambda: batched(rows()), notes)


def _layout(sample: list[str], source: Source) -> _Layout:
    if _is_task_file(sample, source):
        return _Layout("\t", ["label", "text"])
    is_table = source.suffix in (".csv", ".tsv")
    grids = {separator: _grid(sample, separator) for separator in _SEPARATORS}
    named = [
        _Layout(separator, grid[index], index + 1, quoted=True)
        for separator, grid in grids.items()
        if (index := header.named_header(grid, source)) is not None and (is_table or _evenness(grid[index:]) >= 0.9)
    ]
    if named:
        return max(named, key=lambda layout: (_evenness(grids[layout.separator][layout.skip - 1 :]), -layout.skip))

    single = _grid(sample, _NO_SEPARATOR)
    first = next((index for index, row in enumerate(single) if header.extent(row)), None)
    if first is None:
        return _Layout(_NO_SEPARATOR, ["text"])
    if source.suffix != ".txt" and (index := header.lone_header(single, source, 3 if is_table else 1)) is not None:
        return _Layout(_NO_SEPARATOR, single[index], index + 1, quoted=True)

    starts = {separator: header.full_header(grid) for separator, grid in grids.items()}
    separator = max(grids, key=lambda each: _evenness(grids[each][starts[each] :]))
    names, *rows = grids[separator][starts[separator] :]
    is_even = _evenness([names, *rows]) >= 0.9
    has_names = len(names) > 1 and all(header.could_be_name(name) and name[0] != " " for name in names if name)
    if (is_even or has_names) if is_table else (is_even and has_names and rows and source.suffix != ".txt"):
        return _Layout(separator, names, starts[separator] + 1, quoted=True)
    if is_table and header.could_be_name(single[first][0]):
        return _Layout(_NO_SEPARATOR, single[first], first + 1, quoted=True)
    return _Layout(_NO_SEPARATOR, ["text"], quoted=is_table)


def _is_task_file(sample: list[str], source: Source) -> bool:
    """Whether the lines are label TAB text, with no header."""
    rows = [line.rstrip("\r\n").split("\t") for line in sample if line.strip()]
    if not rows or sum(len(row) == 2 and len(row[0]) <= 60 for row in rows) < 0.9 * len(rows) or len(rows[0]) != 2:
        return False
    label, text = rows[0]
    if label_key(label) in (*EMOTIONS, NEUTRAL) or any(row[0] == label for row in rows[1:] if row != rows[0]):
        return True
    if header.named_header(_grid(sample, "\t"), source) is not None or header.is_named(label, header.LABEL_NAMES):
        return False
    is_id = "id" in header.name_words(label) or all(row[0].isdigit() for row in rows[1:])
    return header.could_be_name(label) and not header.could_be_name(text) and not is_id


def _grid(sample: list[str], separator: str) -> list[list[str]]:
    return list(csv.reader((line.replace("\r", "") for line in sample), delimiter=separator))


def _evenness(grid: header.Grid) -> float:
    """The share of rows that have as many cells as the first, if that has several."""
    widths = [len(row) for row in grid if header.extent(row)]
    return widths.count(widths[0]) / len(widths) if widths and widths[0] > 1 else 0


def _quotes_are_text(lines: Callable[[], Iterator[str]], layout: _Layout) -> bool:
    """Many programs write TSV, or a single column, with no quoting. Then quotes do not pair up as CSV's do."""
    if layout.separator == _NO_SEPARATOR:
        return not _parses(lines(), layout)
    if layout.separator != "\t":
        return False
    stray = False
    for line in islice(lines(), layout.skip, None):
        if line.strip() and line.count("\t") != len(layout.names) - 1:
            return False
        stray = stray or ('"' in line and not _parses([line], layout))
    return stray


def _parses(lines: Iterable[str], layout: _Layout) -> bool:
    try:
        for _ in csv.reader(lines, delimiter=layout.separator, strict=True):
            pass
    except csv.Error:
        return False
    return True


def _quoted_rows(lines: Iterator[str], layout: _Layout, source: Source) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=layout.separator, strict=True)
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


def _plain_rows(lines: Iterator[str], layout: _Layout, source: Source) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        cells = line.removesuffix("\n").removesuffix("\r").split(layout.separator, len(layout.names) - 1)
        if len(cells) < len(layout.names) and line.strip() and number > layout.skip:
            raise UnspokenError(f"{source}, row {number}: expected a label, a tab and a text, but there is no tab.")
        yield Row(number, cells)
