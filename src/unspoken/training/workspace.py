"""The folder beside a run's target that holds its unfinished state."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from unspoken.core.errors import UnspokenError
from unspoken.core.folders import require_free
from unspoken.core.manifest import MANIFEST_FILE


@contextmanager
def workspace(out: Path, job: object) -> Iterator[Path]:
    """Claim `OUT.unfinished` for `job`, all that the result depends on, and remove it when the block ends well.

    A file named after the job marks the folder as ours, so only the same job resumes in it.
    """
    folder = out.resolve().with_name(f"{out.resolve().name}.unfinished")
    mark = folder / f"unspoken-run-{hashlib.sha256(msgspec.msgpack.encode(job)).hexdigest()[:16]}"
    if mark.exists() and (out / MANIFEST_FILE).exists():  # stopped between its last two steps
        shutil.rmtree(folder)
    require_free(out)
    if folder.exists() and not mark.exists() and any(folder.iterdir()):
        raise UnspokenError(
            f"{folder} holds a run with other data or settings, or is not ours. "
            "Repeat that run's command to resume it, delete the folder, or choose another --out."
        )
    folder.mkdir(parents=True, exist_ok=True)
    mark.touch()
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout as error:
        raise UnspokenError(f"Another process is already training into {out}.") from error
    finished = False
    try:
        with lock:
            yield folder
        finished = True
    finally:
        # A run that has saved nothing must not stand in the way of its corrected command.
        if finished or {path.name for path in folder.iterdir()} <= {mark.name, "lock"}:
            shutil.rmtree(folder)
