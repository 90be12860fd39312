"""How the first lines of a file show its separator, its header, and whether it is a table at all."""

import csv
from dataclasses import dataclass

from unspoken.tables import header
from unspoken.tables.source import Source

NO_SEPARATOR = "\uffff"  # not a character, so it splits nothing
_SEPARATORS = ("\t", ",", ";", "|")
_MOST = 0.9


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    titles: int = 0  # rows above the table
    has_header: bool = True
    quoted: bool = True

    @property
    def skip(self) -> int:
        return self.titles + self.has_header


def find_layout(sample: list[str], source: Source) -> Layout:
    """From the strongest evidence to the weakest. A name that ends in .csv or .tsv says that this is a table."""
    is_table = source.suffix in (".csv", ".tsv")
    if (titles := _task_file_start(sample, source)) is not None:
        return Layout("\t", ["label", "text"], titles, has_header=False, quoted=False)

    single = grid_of(sample, NO_SEPARATOR)
    lone = None if source.suffix == ".txt" else header.lone_header(single, source, 3 if is_table else 1)
    grids = {separator: grid_of(sample, separator) for separator in _SEPARATORS}
    named = [
        (_evenness(grid[index:]), Layout(separator, grid[index], index))
        for separator, grid in grids.items()
        if (index := header.named_header(grid, source)) is not None
    ]
    if named:
        evenness, layout = max(named, key=lambda each: each[0])
        is_likely = is_table or (_are_names(layout.names) and (layout.titles == 0 or evenness > 0.5))
        if evenness >= _MOST or (is_likely and lone is None):
            return layout

    starts = {separator: header.full_header(grid) for separator, grid in grids.items()}
    separator = max(grids, key=lambda each: _evenness(grids[each][starts[each] :]))
    start = starts[separator]
    first, *rows = grids[separator][start:] or [[]]
    is_even = _evenness([first, *rows]) >= _MOST
    has_names = _are_names(first)
    if is_even and (is_table or separator == "\t") and (names := _names_by_content([first, *rows])):
        return Layout(separator, names, start, has_header=False)
    if is_even and has_names and rows and (source.suffix != ".txt" or separator == "\t"):
        return Layout(separator, first, start)
    if lone is not None:
        return Layout(NO_SEPARATOR, single[lone], lone)
    if is_table and (is_even or has_names):
        return Layout(separator, first, start)
    top = header.full_header(single)
    if is_table and any(single) and header.could_be_name("".join(single[top])):
        return Layout(NO_SEPARATOR, single[top], top)
    return Layout(NO_SEPARATOR, ["text"], has_header=False, quoted=is_table)


def grid_of(sample: list[str], separator: str) -> list[list[str]]:
    return list(csv.reader((line.replace("\r", "") for line in sample), delimiter=separator))


def _task_file_start(sample: list[str], source: Source) -> int | None:
    """Where the rows start, if they are label TAB text with no header."""
    lines = [line.rstrip("\r\n").split("\t") for line in sample]
    start = next((index for index, cells in enumerate(lines) if header.extent(cells) > 1), len(lines))
    rows = [cells for cells in lines[start:] if header.extent(cells)]
    if start > header.MAX_TITLE_ROWS or not rows or len(rows[0]) != 2 or len(rows) < start:
        return None
    if sum(len(cells) == 2 and len(cells[0]) <= 60 for cells in rows) < _MOST * len(rows):
        return None
    labels = [cells[0] for cells in rows if cells != rows[0]]

    def is_label(cell: str) -> bool:
        return header.is_emotion(cell) or (cell in labels and bool(cell.strip()))

    label, text = rows[0]
    if not is_label(label):  # either a header, or a label that is rare
        is_header = (
            header.named_header(grid_of(sample, "\t"), source) is not None
            or header.is_named(label, header.LABEL_NAMES | {"id"})
            or header.could_be_name(text)
            or text.endswith("?")
        )
        are_ids = len(set(labels)) == len(labels) > 20 or any(character.isdigit() for character in "".join(labels))
        if is_header or are_ids or not header.could_be_name(label):
            return None
    return next(index for index, cells in enumerate(lines) if index == start or is_label(cells[0]))


def _names_by_content(grid: list[list[str]]) -> list[str] | None:
    """Labels that start in the first row show that there is no header: emotions, or names that repeat beside texts."""
    columns = list(zip(*(row for row in grid if len(row) == len(grid[0])), strict=True))
    is_pair = sum(map(any, columns)) == 2 and not _are_names(grid[0])
    prose = [header.is_prose(cells) for cells in columns]
    labels = [
        (header.is_emotion(first) and header.holds_emotions([first, *rest]))
        or (is_pair and header.could_be_name(first) and first in rest)
        for first, *rest in columns
    ]
    if sum(labels) != 1 or sum(prose) != 1 or labels == prose:
        return None
    return ["label" if labels[i] else "text" if prose[i] else f"column_{i + 1}" for i in range(len(columns))]


def _are_names(cells: list[str]) -> bool:
    """A space after a comma makes `Thanks, team` a text."""
    return len(cells) > 1 and all(header.could_be_name(cell) and cell[0] != " " for cell in cells if cell)


def _evenness(grid: header.Grid) -> float:
    """The share of rows that have as many cells as the first, if that has several."""
    widths = [len(row) for row in grid if header.extent(row)]
    return widths.count(widths[0]) / len(widths) if widths and widths[0] > 1 else 0
