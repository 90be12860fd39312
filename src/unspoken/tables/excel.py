"""Excel workbooks. The chosen sheet is held in memory."""

import re
import warnings
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice
from typing import IO, Any
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles.numbers import is_datetime

from unspoken.core.errors import UnspokenError, first_line
from unspoken.tables import header
from unspoken.tables.source import Source
from unspoken.tables.table import (
    MAX_COLUMNS,
    SAMPLE_ROWS,
    Extra,
    Row,
    Table,
    as_text,
    as_valid_text,
    batched,
    fitted,
    title_note,
)

MAX_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767
MAX_UNZIPPED_BYTES = 2**30

# XML cannot hold most control characters, so Excel spells them _x001B_, and escapes text that looks like that.
_ESCAPED = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff]|FFF[EF])_")
_TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_excel(file: IO[bytes], source: Source) -> Table:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            rows, notes = _chosen_sheet(file, source)
    except (UnspokenError, MemoryError):
        raise
    except Exception as error:  # zip, XML and openpyxl errors have no common base
        raise UnspokenError(f"{source} cannot be read as an .xlsx workbook: {first_line(error)}") from error
    margin = min(
        (next(i for i, cell in enumerate(row.cells) if cell is not None) for row in rows if row.cells), default=0
    )
    rows = [Row(number, cells[margin:], formats[margin:]) for number, cells, formats in rows]
    grid = _grid(rows)
    if (start := _header(grid, source)) is None:
        start = header.full_header(grid)
    names = grid[start] if grid else ["text"]
    body = rows[start + 1 :]
    width = max(len(names), max((len(row.cells) for row in body), default=0))
    if width == 1 and not (header.could_be_name(names[0]) or header.names_a_column(names[0], source)):
        names, body = ["text"], rows[start:]
    names = [*names, *[""] * (width - len(names))]
    return Table(source, "xlsx", names, lambda: batched(fitted(body, width, source)), notes + title_note(grid[:start]))


def _chosen_sheet(file: IO[bytes], source: Source) -> tuple[list[Row], tuple[str, ...]]:
    if sum(entry.file_size for entry in ZipFile(file).infolist()) > MAX_UNZIPPED_BYTES:
        raise UnspokenError(f"{source} unzips to more than the limit of 1 GiB. Save it as CSV.")
    book, results = (load_workbook(file, read_only=True, data_only=each) for each in (False, True))
    if source.sheet is None:
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        grids = {sheet.title: _grid(list(islice(_rows(sheet), SAMPLE_ROWS))) for sheet in visible}
        filled = [name for name, grid in grids.items() if any(grid)]
        found = [name for name in filled if _header(grids[name], source) is not None] or filled or list(grids)[:1]
        notes = (f"Read the sheet {found[0]!r}; choose another with --sheet.",) if len(filled) > 1 else ()
    else:
        found = [name for name in book.sheetnames if name.strip().casefold() == source.sheet.strip().casefold()]
        notes = ()
    if len(found) != 1:
        raise UnspokenError(f"{source}: choose a sheet with --sheet. It has: {', '.join(map(repr, book.sheetnames))}.")

    rows = list(_rows(book[found[0]]))
    if any(isinstance(cell, str) and cell.startswith("=") for row in rows for cell in row.cells):
        for row, result in zip(rows, _rows(results[found[0]]), strict=True):  # a formula gives its saved result
            row.cells[: len(result.cells)] = [  # type: ignore[index]
                cell if value is None else value for cell, value in zip(row.cells, result.cells, strict=False)
            ]
    while rows and not rows[-1].cells:
        rows.pop()
    return rows, notes


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # the size that a file declares is often wrong
    for number, cells in enumerate(islice(sheet.iter_rows(), MAX_ROWS), 1):
        values = [_value(cell) for cell in cells]
        while values and values[-1] in (None, ""):
            values.pop()
        yield Row(number, values, [cell.number_format for cell in cells[: len(values)]])


def _value(cell: Any) -> Any:
    value = cell.value
    if cell.data_type == "f" and not isinstance(value, str):  # an array formula
        return getattr(value, "text", None) or "="
    if isinstance(value, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime) and value.time() == time() and is_datetime(cell.number_format.lower()) == "date":
        return value.date()
    return value


def _grid(rows: list[Row]) -> list[list[str]]:
    return [[as_text(cell) for cell in row.cells] for row in rows[:SAMPLE_ROWS]]


def _header(grid: header.Grid, source: Source) -> int | None:
    if any(len(row) > 1 for row in grid):
        return header.named_header(grid, source)
    return header.lone_header(grid, source)


def write_excel(file: IO[bytes], table: Table, extra: Extra) -> None:
    _require_fit(table, len(table.names) + len(extra.types))
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"
    try:
        sheet.append([_cell(sheet, name) for name in (*table.names, *extra.types)])
        for batch in table.batches():
            for index, values in enumerate(zip(*batch.columns, *extra.cells(batch), strict=True)):
                formats = dict(enumerate(batch.native[index])) if table.format == "xlsx" else {}
                sheet.append([_cell(sheet, value, formats.get(column)) for column, value in enumerate(values)])
    except BaseException:
        sheet.close()  # or its temporary file is closed mid-element, with a traceback, as Python exits
        raise
    book.save(file)


def _require_fit(table: Table, width: int) -> None:
    advice = "Write CSV or Parquet instead."
    if width > MAX_COLUMNS:
        raise UnspokenError(f"Excel holds at most {MAX_COLUMNS:,} columns. {advice}")
    rows = 1
    for batch in table.batches():
        if (rows := rows + len(batch.numbers)) > MAX_ROWS:
            raise UnspokenError(f"{table.source} has more than the {MAX_ROWS - 1:,} rows that Excel holds. {advice}")
        for column in batch.columns:
            for number, cell in zip(batch.numbers, column, strict=True):
                if len(_escaped(cell)) > MAX_CELL_CHARACTERS:
                    raise UnspokenError(
                        f"{table.source}, row {number}: an Excel cell holds at most "
                        f"{MAX_CELL_CHARACTERS:,} characters. {advice}"
                    )


def _cell(sheet: Any, value: Any, number_format: str | None = None) -> Any:
    if value is None or value != value:
        return None
    if number_format is None and not _fits_a_cell(value):
        value = as_text(value)
    cell = WriteOnlyCell(sheet, _escaped(value) if isinstance(value, str) else value)
    if isinstance(value, str):
        cell.data_type = "s"  # never a formula
    if number_format not in (None, "General"):
        cell.number_format = number_format
    return cell


def _fits_a_cell(value: Any) -> bool:
    """Excel rounds to 15 digits, and knows neither time zones nor days before 1900."""
    if isinstance(value, int | Decimal):
        return len(str(abs(value)).replace(".", "")) <= 15
    if isinstance(value, float):
        return abs(value) != float("inf")
    if isinstance(value, date | time):
        return getattr(value, "tzinfo", None) is None and getattr(value, "year", 1900) >= 1900
    return isinstance(value, timedelta)


def _escaped(value: Any) -> str:
    return _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", as_valid_text(value) or "")
