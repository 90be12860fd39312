"""Rows grouped by a column's values or by periods of time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from unspoken.analysis.metrics import Ints
from unspoken.core.errors import UnspokenError

Period = Literal["hour", "day", "week", "month", "year"]
Times = NDArray[np.datetime64]
MAX_VALUES = 200
MAX_PERIODS = 2000


@dataclass(frozen=True)
class Groups:
    names: list[str]
    index: Ints  # each row's position in `names`, or -1

    def counts(self, labels: Ints, size: int) -> Ints:
        """Groups x labels."""
        cells = (self.index * size + labels)[self.index >= 0]
        return np.bincount(cells, minlength=len(self.names) * size).reshape(-1, size)


def by_value(cells: Sequence[str]) -> Groups:
    """The largest first, under its most common spelling. Letter case and outer spaces make no difference."""
    keys = [cell.strip().casefold() for cell in cells]
    spellings: dict[str, str] = {}
    for cell, _ in Counter(cells).most_common():
        spellings.setdefault(cell.strip().casefold(), cell.strip() or "(empty)")
    positions = {key: position for position, (key, _) in enumerate(Counter(keys).most_common(MAX_VALUES))}
    names = [spellings[key] for key in positions]
    if rest := len(spellings) - len(names):
        names.append(f"({rest:,} more)")
    return Groups(names, np.array([positions.get(key, MAX_VALUES) for key in keys], dtype=np.int64))


def by_period(times: Times, period: Period) -> Groups:
    """The periods that have rows, in order, named by their start."""
    known = ~np.isnat(times)
    starts, positions = np.unique(_starts(times[known], period), return_inverse=True)
    if len(starts) > MAX_PERIODS:
        raise UnspokenError(
            f"That makes {len(starts):,} {period}s; the limit is {MAX_PERIODS:,}. Use a longer --period."
        )
    index = np.full(len(times), -1)
    index[known] = positions
    return Groups([str(start).replace("T", " ") + ":00" * (period == "hour") for start in starts], index)


def fitting_period(times: Times) -> Period:
    """The shortest that leaves about 30 rows in each, and at most 60 points to draw."""
    known = times[~np.isnat(times)]
    sizes = {period: len(np.unique(_starts(known, period))) for period in get_args(Period)}
    if sizes["hour"] == sizes["day"]:
        del sizes["hour"]
    most = np.clip(len(known) // 30, 12, 60)
    return next((period for period, size in sizes.items() if size <= most), "year")


def _starts(times: Times, period: Period) -> Times:
    if period == "week":  # NumPy's own weeks start on a Thursday
        return np.busday_offset(times.astype("datetime64[D]"), 0, roll="backward", weekmask="Mon")
    return times.astype(f"datetime64[{'h' if period == 'hour' else period[0].upper()}]")
