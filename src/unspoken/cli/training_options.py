"""Options that `train` and `distill` share."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unspoken.classifier import Classifier
from unspoken.cli.console import say

if TYPE_CHECKING:
    from unspoken.tables.source import Source

Out = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The new model folder.")]
Dev = Annotated[Path | None, typer.Option(metavar="FILE", help="Labelled rows that choose the best checkpoint.")]
DevLabels = Annotated[Path | None, typer.Option(metavar="FILE", help="The dev labels, one on each line.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a recipe's setting.")]
Seed = Annotated[int, typer.Option(help="Sets the starting weights, the order of the rows and the dev split.")]
Terms = Annotated[str, typer.Option(help="The data's makers and terms of use, for the model card.")]


def read_dev(source: "Source", dev: Path | None, labels: Path | None) -> tuple[list[str], list[str]] | None:
    """The dev file, read with the options given for the training file."""
    from unspoken.tables.read import read_labelled

    if labels and not dev:
        raise typer.BadParameter("it needs --dev.", param_hint="--dev-labels")
    return read_labelled(replace(source, path=dev, labels_file=labels, sheet=None)) if dev else None


def data_line(file: Path, rows: int, terms: str) -> str:
    return f"{file.name}, {rows:,} rows. {terms or 'Its terms of use were not recorded.'}"


def say_finished(model: Classifier, out: Path, measure: str = "macro-F1") -> None:
    scores = model.manifest.scores
    say(f"Wrote {out}: {measure} {100 * scores['dev_macro_f1']:.1f} on {scores['dev_rows']:,.0f} dev rows.")
