"""What the commands that rebuild the shipped models have in common."""

import argparse
import shutil
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

import unspoken
from recipes.sources import measuring_sets
from unspoken.analysis.evaluation import Evaluation
from unspoken.core.card import write_card
from unspoken.core.manifest import write_manifest
from unspoken.loading import SHIPPED


def folders(description: str | None) -> tuple[Path, Path]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the public data")
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="where runs are kept, and resumed from")
    arguments = parser.parse_args()
    return arguments.data, arguments.runs


def ship(folder: Path, name: str, files: Iterable[str], data: Path) -> None:
    """Put a finished model into the package. Its card gets the scores on the measuring sets."""
    model = unspoken.load(folder)
    scores = {f"macro_f1 on {name}": result.macro_f1 for name, result in measure(model, data).items()}
    manifest, target = replace(model.manifest, scores=scores), SHIPPED / name
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    for file in (*files, "history.csv", "seen.npy"):
        shutil.copyfile(folder / file, target / file)
    write_manifest(target, manifest)
    write_card(target, manifest)


def measure(model: unspoken.Classifier, data: Path) -> dict[str, Evaluation]:
    """The model on each measuring set, choosing among that set's labels."""
    return {
        name: unspoken.evaluate(model, *zip(*rows, strict=True), only=sorted({label for _, label in rows}))
        for name, rows in measuring_sets(data).items()
    }
