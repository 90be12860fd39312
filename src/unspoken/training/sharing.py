"""Work that several processes may want done at the same time."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout


def claim_missing(targets: Iterable[Path]) -> Iterator[Path]:
    """Yield each target that does not exist, for the caller to make while no other process does.

    Targets that another process is making are left for last and waited for, so that processes share the work.
    """
    wanted = list(dict.fromkeys(targets))
    for blocking in (False, True):
        for target in wanted:
            if not target.exists():
                lock = target.parent / ".locks" / target.name
                lock.parent.mkdir(parents=True, exist_ok=True)
                with suppress(Timeout), FileLock(lock).acquire(blocking=blocking):
                    if not target.exists():
                        yield target
