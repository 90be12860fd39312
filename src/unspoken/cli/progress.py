"""Progress on stderr: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta

from unspoken.cli.console import say
from unspoken.core.progress import OnProgress

_SECONDS_A_LINE = 30


def progress() -> AbstractContextManager[OnProgress]:
    return _bar() if sys.stderr.isatty() else nullcontext(_lines())


@contextmanager
def _bar() -> Iterator[OnProgress]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", visible=False)

        def show(stage: str, done: int, total: int) -> None:
            if stage != bar.tasks[0].description:
                bar.reset(task, description=stage, total=total, completed=done, visible=True)
            bar.update(task, completed=done, total=total)

        yield show


def _lines() -> OnProgress:
    """The time left goes by the pace since the last line, or since the stage began."""
    said_at = time.monotonic()
    mark = ("", 0, said_at)  # a stage, how much of it was done, and when

    def show(stage: str, done: int, total: int) -> None:
        nonlocal mark, said_at
        now = time.monotonic()
        if stage != mark[0]:
            mark = (stage, done, now)
        if now - said_at > _SECONDS_A_LINE:
            _, before, then = mark
            left = round((total - done) * (now - then) / (done - before)) if done > before else 0
            say(f"{stage}: {done:,} of {total:,}" + (f", {timedelta(seconds=left)} left" if left else ""))
            mark, said_at = (stage, done, now), now

    return show
