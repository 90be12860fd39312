"""`unspoken ensemble`: the best subset of some models, as one model folder."""

from pathlib import Path
from typing import Annotated

import typer

from unspoken import ensembling
from unspoken.analysis.subsets import FOLDS, MAX_EXHAUSTIVE
from unspoken.cli.console import printable, say
from unspoken.cli.file_options import Encoding, LabelColumn, LabelsFile, Sheet, TextColumn
from unspoken.cli.options import Device, Threads
from unspoken.tables.read import read_labelled
from unspoken.tables.source import Source


def ensemble(
    models: Annotated[list[str], typer.Argument(help="Model folders with the same labels, or 'fast' or 'accurate'.")],
    dev: Annotated[Path, typer.Option(metavar="FILE", help="Labelled rows that the models were not trained on.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The model folder to write.")],
    labels: LabelsFile = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Find the subset of models whose mean probabilities score best, and write it as one model."""
    texts, gold = read_labelled(Source(dev, text_column, label_column, labels, sheet, encoding))
    selection = ensembling.ensemble(models, texts, gold, out, threads=threads, device=device)

    tried = "every subset" if len(models) <= MAX_EXHAUSTIVE else "the subsets that a greedy search tried"
    print(f"Macro-F1 of {tried}:\n\nmembers    best    mean   worst")
    for row in selection.by_size:
        print(f"{row.size:7}{100 * row.best:8.2f}{100 * row.mean:8.2f}{100 * row.worst:8.2f}")
    print("\nChosen:", printable(", ".join(selection.members[index] for index in selection.chosen)))
    print(f"Macro-F1 on the rows that chose it: {100 * selection.score:.2f}")
    print(f"Macro-F1, cross-validated in {FOLDS} folds: {100 * selection.cross_validated:.2f}")
    say(f"Wrote {out}.")
