"""`unspoken distill`."""

from typing import Annotated

import typer

from unspoken import api
from unspoken.cli.file_options import Encoding, File, LabelColumn, Sheet, TextColumn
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


def distill(
    file: File,
    out: Out,
    teacher: Annotated[str, typer.Option("--teacher", "--model", "-m", help="The model to learn from.")] = "accurate",
    dev: Dev = None,
    recipe: Annotated[str | None, typer.Option(help="student (the default), another recipe, or a TOML file.")] = None,
    settings: Settings = None,
    seed: Seed = 0,
    init: Init = None,
    terms: Terms = "",
    dev_labels: DevLabels = None,
    dev_sheet: DevSheet = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Make a small, fast model that answers as a teacher does, from unlabelled texts. Resumes as train does."""
    from unspoken.tables.read import read_texts
    from unspoken.tables.source import Source
    from unspoken.training.recipes import parse_settings

    source = Source(file, text_column, label_column, None, sheet, encoding)
    texts = read_texts(source)
    with progress() as on_progress:
        model = api.distill(
            teacher,
            texts,
            out,
            dev=read_dev(source, dev, dev_labels, dev_sheet),
            recipe=recipe,
            settings=parse_settings(settings or []),
            seed=seed,
            init=init,
            data=[data_line(file, len(texts), terms)],
            on_progress=on_progress,
        )
    say_finished(model, out, "macro-F1" if dev else "agreement with the teacher (macro-F1)")
