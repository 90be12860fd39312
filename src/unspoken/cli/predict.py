"""`unspoken predict`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from unspoken.classifier import load
from unspoken.cli import file_options
from unspoken.cli.console import printable, say
from unspoken.cli.options import Device, MinConfidence, ModelName, Only, Threads, split_only
from unspoken.core.errors import UnspokenError
from unspoken.tables.journal import folder_state
from unspoken.tables.labelling import Labelling
from unspoken.tables.output import is_stream, require_writable
from unspoken.tables.read import open_table
from unspoken.tables.source import Source
from unspoken.tables.table import Format, as_valid_text, table_of
from unspoken.tables.write import format_of


def predict(
    file: Annotated[Path | None, typer.Argument(help=file_options.FILE_HELP)] = None,
    text: Annotated[list[str] | None, typer.Option(help="A text to label instead of a file. Can be repeated.")] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The file to write; its ending picks the format.")
    ] = None,
    model: ModelName = "fast",
    text_column: file_options.TextColumn = None,
    sheet: file_options.Sheet = None,
    encoding: file_options.Encoding = "utf-8",
    only: Only = None,
    min_confidence: MinConfidence = 0.0,
    format: Annotated[Format | None, typer.Option(help="'labels' is a submission: one label on each line.")] = None,
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Label texts: the input's rows and columns, plus a prediction, a confidence and each label's probability."""
    if file and text:
        raise UnspokenError("Give a file or --text, not both.")
    if not file and not text and sys.stdin.isatty():
        raise UnspokenError('Give a file, or a text such as --text "The bus left without me."')
    source = Source(file or "-", text_column=text_column, sheet=sheet, encoding=encoding)
    require_writable(out, source.files)
    to_terminal = out is None and format is None and sys.stdout.isatty()
    format = format or format_of(out)

    given = nullcontext(table_of(["text"], [[as_valid_text(each)] for each in text])) if text else open_table(source)
    with given as table:
        classifier = load(model, threads=threads, device=device)
        score = partial(classifier.predict_columns, only=split_only(only), min_confidence=min_confidence)
        if only is not None:
            score([])  # a wrong --only is refused before anything is written
        labelling = Labelling(table, classifier.labels, score)
        for note in table.notes:
            say(note)
        if to_terminal:
            _show(labelling)
        else:
            _say_prefix(list(labelling.types), format)
            job = repr((folder_state(classifier.folder), score.keywords, device))
            with _progress(labelling.rows, hidden=is_stream(out) and sys.stdout.isatty()) as advance:
                labelling.write(out, format, job, advance)
    if labelling.resumed:
        say(f"Resumed: an earlier run had labelled {_counted(labelling.resumed, 'row')}.")
    _say_totals(labelling.rows, labelling.other_script, out)


def _say_prefix(names: list[str], format: Format) -> None:
    if (prefix := names[0].removesuffix("prediction")) and format != "labels":
        say(f"The input already has a column with one of the new names, so the new columns get the prefix '{prefix}'.")


def _say_totals(rows: int, other_script: int, out: Path | None) -> None:
    if other_script:
        say(f"{_counted(other_script, 'text')} got 'unsure' for being in a script that the model cannot read.")
    if out is not None and str(out) != "-":
        say(f"Wrote {_counted(rows, 'row')} to {out}.")


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


@contextmanager
def _progress(rows: int, hidden: bool) -> Iterator[Callable[[int], object]]:
    if hidden or not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield partial(progress.advance, progress.add_task("Labelling", total=rows))


def _show(labelling: Labelling) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    for batch in labelling.table.batches():
        table = Table(
            Column("text", overflow="fold"), "prediction", Column("confidence", justify="right"), box=box.SIMPLE
        )
        for text, label, confidence in zip(labelling.texts(batch), *labelling.cells(batch)[:2], strict=True):
            shown = printable(text if len(text) <= 300 else text[:299] + "…")
            table.add_row(Text(shown), Text(printable(label or "")), "" if confidence is None else f"{confidence:.2f}")
        Console().print(table)
