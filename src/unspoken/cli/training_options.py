"""Options that `train`, `distill` and `ablate` share."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unspoken.classifier import Classifier
from unspoken.cli.console import printable, say
from unspoken.core.errors import UnspokenError

if TYPE_CHECKING:
    from unspoken.tables.source import Source

Out = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The new model folder.")]
Dev = Annotated[Path | None, typer.Option(metavar="FILE", help="Labelled rows that choose the best checkpoint.")]
DevLabels = Annotated[Path | None, typer.Option(metavar="FILE", help="The dev labels, one on each line.")]
DevSheet = Annotated[str | None, typer.Option(metavar="NAME", help="The Excel sheet of the dev rows.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a recipe's setting.")]
Seed = Annotated[int, typer.Option(help="Sets the starting weights, the order of the rows and the dev split.")]
Init = Annotated[str | None, typer.Option(metavar="MODEL", help="Go on from 'accurate' or a model folder.")]
Terms = Annotated[str, typer.Option(help="The data's makers and terms of use, for the model card.")]


def read_dev(
    source: "Source", dev: Path | None, labels: Path | None, sheet: str | None
) -> tuple[list[str], list[str]] | None:
    """The dev file, in the training file's encoding, and by its column names where it has them."""
    from unspoken.tables.read import read_labelled

    if not dev:
        if labels or sheet:
            raise typer.BadParameter("it needs --dev.", param_hint="--dev-labels" if labels else "--dev-sheet")
        return None
    try:
        return read_labelled(replace(source, path=dev, labels_file=labels, sheet=sheet), borrowed_names=True)
    except UnspokenError as error:
        raise UnspokenError(re.sub(r" --(labels|sheet)\b", r" --dev-\1", str(error))) from error


def data_line(file: Path, rows: int, terms: str) -> str:
    return printable(f"{file.name}, {rows:,} rows. {terms or 'Its terms of use were not recorded.'}")


def say_finished(model: Classifier, out: Path, measure: str = "macro-F1") -> None:
    scores = model.manifest.scores
    say(f"Wrote {out}: {measure} {100 * scores['dev_macro_f1']:.1f} on {scores['dev_rows']:,.0f} dev rows.")
