"""Progress on stderr: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from unspoken.cli.console import say

_SECONDS_A_LINE = 30


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function to call with the current stage, how much of it is done, and how much there is."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    on_terminal = sys.stderr.isatty()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, disable=not on_terminal)
    task, said_at = bar.add_task(""), time.monotonic()

    def show(stage: str, done: int, total: int) -> None:
        nonlocal said_at
        if stage != bar.tasks[0].description:
            bar.reset(task, description=stage, total=total, completed=done)
        bar.update(task, completed=done, total=total)
        if not on_terminal and time.monotonic() - said_at > _SECONDS_A_LINE:
            left, said_at = bar.tasks[0].time_remaining, time.monotonic()
            say(f"{stage}: {done:,} of {total:,}" + (f", {timedelta(seconds=round(left))} left" if left else ""))

    with bar:
        yield show
