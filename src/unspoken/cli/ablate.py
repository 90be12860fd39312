"""`unspoken ablate`."""

from pathlib import Path
from typing import Annotated

import typer

from unspoken import ablation
from unspoken.cli.console import aligned, say
from unspoken.cli.file_options import Encoding, File, LabelColumn, LabelsFile, Sheet, TextColumn
from unspoken.cli.progress import progress
from unspoken.cli.training_options import Dev, DevLabels, DevSheet, Settings, Terms, data_line, read_dev


def ablate(
    study: Annotated[Path, typer.Argument(help="A TOML file of variants, grids and seeds.")],
    file: File,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder for the runs and their table.")],
    dev: Dev = None,
    settings: Settings = None,
    terms: Terms = "",
    labels: LabelsFile = None,
    dev_labels: DevLabels = None,
    dev_sheet: DevSheet = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train every variant of a study and compare each with the base. If it is stopped, the same command resumes it."""
    from unspoken.tables.read import read_labelled
    from unspoken.tables.source import Source
    from unspoken.training.recipes import parse_settings

    source = Source(file, text_column, label_column, labels, sheet, encoding)
    texts, gold = read_labelled(source)
    with progress() as on_progress:
        results = ablation.ablate(
            study,
            texts,
            gold,
            out,
            dev=read_dev(source, dev, dev_labels, dev_sheet),
            settings=parse_settings(settings or []),
            data=[data_line(file, len(texts), terms)],
            on_progress=on_progress,
        )
    print(aligned(ablation.results_table(results)))
    say(f"Wrote {out / ablation.TABLE_FILE}.")
