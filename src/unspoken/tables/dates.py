"""A column of dates as people write them, read without guessing."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from unspoken.core.errors import UnspokenError

DateOrder = Literal["dmy", "mdy", "ymd"]

_SHORT_FIRST = re.compile(r"(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d?)\b,?")
_UNIX = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")  # seconds or milliseconds
_MONTH = re.compile(r"\d{4}-\d\d")
_UNAMBIGUOUS = re.compile(  # the year and then the month, or a month's name and a whole year
    r"\d{4}([./-])(?:0?\d|1[0-2])\1"
    r"|(?=.*\b(?<![+-])\d{4}\b|\d\d?-\w+-\d{4}).*(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)",
    re.IGNORECASE,
)
_MAX_CHARACTERS = 80


def read_dates(
    cells: Sequence[str], numbers: Sequence[int], where: str, order: DateOrder | None = None
) -> NDArray[np.datetime64]:
    """Each time as its cell writes it, whatever its zone; NaT for an empty cell. `where` begins any message."""
    first_rows = {cell: number for cell, number in zip(reversed(cells), reversed(numbers), strict=True) if cell.strip()}
    if not first_rows:
        raise UnspokenError(f"{where} is empty.")
    in_order = sorted(first_rows, key=first_rows.__getitem__)
    short = [cell for cell in in_order if _SHORT_FIRST.match(cell.strip())]
    order = order or _only_order(short, where)
    times = {}
    for cell in in_order:
        if (time := _time(cell.strip(), order)) is None:
            raise UnspokenError(
                f"{where}, row {first_rows[cell]}: cannot read {cell[:40]!r} as a date. "
                "Write it as 2024-01-31, or leave the cell empty."
            )
        times[cell] = time.replace(tzinfo=None)
    return np.array([times.get(cell) for cell in cells], dtype="datetime64[s]")


def _only_order(cells: list[str], where: str) -> DateOrder:
    """The one order of day, month and year in which the whole column makes sense."""
    days = dict.fromkeys(match[0] for cell in cells if (match := _SHORT_FIRST.match(cell.strip())))
    readings = {order: [_day(day, order) for day in days] for order in get_args(DateOrder)}
    valid = [order for order, read in readings.items() if all(read)]
    for day, *read in zip(days, *(readings[order] for order in valid), strict=True):
        if len(set(read)) > 1:
            options = " or ".join(f"--date-order {order} for {each}" for order, each in zip(valid, read, strict=True))
            raise UnspokenError(f"{where}: {day!r} can be read in more than one way. Give {options}.")
    # With no valid order, the best one leads to the row that breaks it.
    return max(readings, key=lambda order: sum(map(bool, readings[order])))


def _day(written: str, order: DateOrder) -> str | None:
    parts = dict(zip(order, re.findall(r"\d+", written), strict=True))
    with suppress(ValueError):
        year = "%Y" if len(parts["y"]) == 4 else "%y"
        return datetime.strptime("{y} {m} {d}".format(**parts), f"{year} %m %d").date().isoformat()
    return None


def _time(cell: str, order: DateOrder) -> datetime | None:
    if unix := _UNIX.fullmatch(cell):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    if short := _SHORT_FIRST.match(cell):
        if (day := _day(short[0], order)) is None:
            return None
        cell = day + cell[short.end() :]
    with suppress(ValueError):
        return datetime.fromisoformat(f"{cell}-01" if _MONTH.fullmatch(cell) else cell)
    if len(cell) <= _MAX_CHARACTERS and _UNAMBIGUOUS.match(cell):  # dateutil would guess at anything else
        from dateutil.parser import parse  # slow to import, and the usual forms do without it

        with suppress(ValueError, OverflowError):
            one, other = (parse(cell, default=datetime(2000 + n, n, 1), ignoretz=True) for n in (1, 2))
            return one if one == other else None  # they differ where the year or month came from the default
    return None
