"""What the commands that rebuild the shipped models have in common."""

import argparse
import shutil
from collections.abc import Iterable
from pathlib import Path

from unspoken.loading import SHIPPED


def folders(description: str | None) -> tuple[Path, Path]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the public data")
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="where runs are kept, and resumed from")
    arguments = parser.parse_args()
    return arguments.data, arguments.runs


def ship(folder: Path, name: str, files: Iterable[str]) -> None:
    """Put a finished model into the package, with its manifest, card, history and seen rows."""
    shutil.rmtree(SHIPPED / name, ignore_errors=True)
    (SHIPPED / name).mkdir(parents=True)
    for file in (*files, "manifest.json", "README.md", "history.csv", "seen.npy"):
        shutil.copyfile(folder / file, SHIPPED / name / file)
