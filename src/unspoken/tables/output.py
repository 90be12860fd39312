"""Output files, which appear whole or not at all and never replace an input."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from unspoken.core.errors import UnspokenError


def is_stream(path: Path | str | None) -> bool:
    """Whether the output goes to standard output, a pipe or a device, none of which can be renamed into place."""
    return path is None or str(path) == "-" or (Path(path).exists() and not Path(path).is_file())


def beside(path: Path | str, ending: str) -> Path:
    """A hidden file that belongs to an output."""
    target = Path(path).resolve()
    return target.with_name(f".{target.name}.{ending}")


def require_writable(path: Path | str | None, inputs: Iterable[Path | str] = ()) -> None:
    piped = path is None or str(path) == "-"
    target = Path("/dev/stdout" if piped else str(path))  # a shell can point standard output at an input, too
    if target.is_file() and any(Path(each).exists() and target.samefile(each) for each in inputs):
        raise UnspokenError(f"{target} is an input, which is never overwritten. Choose another output.")
    if target.is_dir():
        raise UnspokenError(f"{target} is a folder. Name a file to write.")
    if not is_stream(path) and not (target.parent.is_dir() and os.access(target.resolve().parent, os.W_OK)):
        raise UnspokenError(f"Cannot write {target}: there is no folder {target.parent}, or it is read-only.")


@contextmanager
def new_file(path: Path | str | None, inputs: Iterable[Path | str] = ()) -> Iterator[IO[bytes]]:
    """Yield a file to fill, and rename it into place when the block ends well. None and "-" are standard output."""
    require_writable(path, inputs)
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif is_stream(path):
        with Path(path).open("wb") as file:
            yield file
    else:
        target = Path(path).resolve()
        draft = beside(target, "draft")  # always the same name, so that the next run clears what a kill leaves
        with only_writer(target):
            try:
                draft.unlink(missing_ok=True)
                with draft.open("xb") as file:
                    if target.exists():
                        shutil.copymode(target, draft)
                    yield file
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)


@contextmanager
def only_writer(target: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(beside(target, "lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise UnspokenError(f"Another run is writing {target}.") from error
    try:
        yield
    finally:
        with suppress(OSError):  # Windows removes it on release instead
            Path(lock.lock_file).unlink()
        lock.release()
