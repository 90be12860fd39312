"""Where folders go, how they appear whole or not at all, and how damage to one is told."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from unspoken.core.errors import UnspokenError, first_line
from unspoken.core.manifest import MANIFEST_FILE


def cache_folder() -> Path:
    """The home of everything that can be made again: assembled models, downloads and frozen features."""
    if chosen := os.environ.get("UNSPOKEN_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "unspoken"


def require_free(target: Path) -> None:
    """Refuse a target that is anything but absent or an empty folder."""
    if (target / MANIFEST_FILE).exists():
        raise UnspokenError(f"{target} already holds a finished model. Choose another folder, or delete it first.")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UnspokenError(f"{target} already exists and is not an empty folder. Choose another one.")


@contextmanager
def new_folder(target: Path, *, inside: Path | None = None) -> Iterator[Path]:
    """Yield a folder to fill, beside `target` or `inside` another, and rename it into place if the block ends well."""
    require_free(target)
    target = target.resolve()
    draft = (inside or target.parent) / f".{target.name}.{secrets.token_hex(4)}.draft"
    draft.mkdir(parents=True)
    try:
        yield draft
        if target.exists():
            target.rmdir()
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Report a failure to read a folder's files as damage. The libraries raise plain `Exception` for it."""
    try:
        yield
    except (UnspokenError, ImportError, MemoryError):
        raise
    except Exception as error:
        raise UnspokenError(f"The model folder {folder} is damaged: {first_line(error)}") from error
