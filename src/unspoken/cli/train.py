"""`unspoken train`."""

from typing import Annotated

import typer

from unspoken import api
from unspoken.cli.file_options import Encoding, File, LabelColumn, LabelsFile, Sheet, TextColumn
from unspoken.cli.progress import progress
from unspoken.cli.training_options import (
    Dev,
    DevLabels,
    DevSheet,
    Init,
    Out,
    Seed,
    Settings,
    Terms,
    data_line,
    read_dev,
    say_finished,
)


def train(
    file: File,
    out: Out,
    dev: Dev = None,
    recipe: Annotated[str | None, typer.Option(help="cloze (the default), iiidyt, student, or a TOML file.")] = None,
    settings: Settings = None,
    seed: Seed = 0,
    init: Init = None,
    terms: Terms = "",
    labels: LabelsFile = None,
    dev_labels: DevLabels = None,
    dev_sheet: DevSheet = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train a model on labelled texts. If it is stopped, the same command resumes it."""
    from unspoken.tables.read import read_labelled
    from unspoken.tables.source import Source
    from unspoken.training.recipes import parse_settings

    source = Source(file, text_column, label_column, labels, sheet, encoding)
    texts, gold = read_labelled(source)
    with progress() as on_progress:
        model = api.train(
            texts,
            gold,
            out,
            dev=read_dev(source, dev, dev_labels, dev_sheet),
            recipe=recipe,
            settings=parse_settings(settings or []),
            seed=seed,
            init=init,
            data=[data_line(file, len(texts), terms)],
            on_progress=on_progress,
        )
    say_finished(model, out)
