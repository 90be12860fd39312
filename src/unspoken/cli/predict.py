"""`unspoken predict`."""

import os
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from unspoken.classifier import load
from unspoken.cli import file_options
from unspoken.cli.console import printable, say
from unspoken.cli.options import Device, MinConfidence, ModelName, Only, Threads, split_only
from unspoken.cli.progress import progress
from unspoken.core.errors import UnspokenError
from unspoken.loading import SHIPPED_NAMES, find_folder
from unspoken.tables.folder import OpenModel, folder_parts, label_part
from unspoken.tables.journal import Predict, folder_state
from unspoken.tables.labelling import Labelling, Totals
from unspoken.tables.output import is_stream, require_writable
from unspoken.tables.read import open_table
from unspoken.tables.source import Source
from unspoken.tables.table import Format, as_valid_text, table_of
from unspoken.tables.write import format_of


def predict(
    file: Annotated[Path | None, typer.Argument(help=f"{file_options.FILE_HELP} Or a folder of such files.")] = None,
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
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Label a folder on Ray: 'local' or a cluster.")
    ] = None,
) -> None:
    """Label texts: the input's rows and columns, plus a prediction, a confidence and each label's probability."""
    file_options.require_one_input(file, text)
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own pool holds on to freed memory
    source = Source(file or "-", text_column=text_column, sheet=sheet, encoding=encoding)
    folder = find_folder(model)
    choices = (split_only(only), min_confidence)
    job = repr((folder_state(folder), choices, device))
    # A worker finds a shipped model in its own install, and has one thread unless it is given more.
    name = model if model in SHIPPED_NAMES else folder.resolve()
    open_model = partial(_open_model, name, (threads or 1) if ray else threads, device, *choices)

    if file and file.is_dir():
        if out is None or str(out) == "-":
            raise UnspokenError(f"{file} is a folder. Name a new folder for the output with -o.")
        totals = _label_folder(source, out, format, job, open_model, ray, threads or 1, device)
    elif ray:
        raise UnspokenError("--ray takes a folder of files.")
    else:
        totals = _label_table(source, text, out, format, job, open_model)
    for note in totals.notes:
        say(note)
    if totals.resumed:
        say(f"Resumed: an earlier run had labelled {_counted(totals.resumed, 'row')}.")
    if totals.other_script:
        say(f"{_counted(totals.other_script, 'text')} got 'unsure' for being in a script that the model cannot read.")
    if not is_stream(out) or (out and out.is_dir()):
        say(f"Wrote {_counted(totals.rows, 'row')} to {out}.")


def _open_model(
    model: str | Path, threads: int | None, device: str, only: list[str] | None, min_confidence: float
) -> tuple[list[str], Predict]:
    classifier = load(model, threads=threads, device=device)
    score = partial(classifier.predict_columns, only=only, min_confidence=min_confidence)
    if only is not None:
        score([])  # a wrong --only is refused before anything is written
    return classifier.labels, score


def _label_table(
    source: Source, texts: list[str] | None, out: Path | None, format: Format | None, job: str, open_model: OpenModel
) -> Totals:
    require_writable(out, source.files)
    readable = out is None and format is None and sys.stdout.isatty()
    format = format or format_of(out)
    given = nullcontext(table_of(["text"], [[as_valid_text(text)] for text in texts])) if texts else open_table(source)
    with given as table:
        labelling = Labelling(table, *open_model())
        if readable:
            _show(labelling)
        elif texts or (is_stream(out) and sys.stdout.isatty()):  # no wait, or no room for a bar
            labelling.write(out, format, job)
        else:
            with progress() as on_progress:
                labelling.write(out, format, job, on_progress)
    return labelling.totals


def _label_folder(
    source: Source,
    out: Path,
    format: Format | None,
    job: str,
    open_model: OpenModel,
    ray: str | None,
    threads: int,
    device: str,
) -> Totals:
    with folder_parts(source, out, format, job) as (parts, totals), progress() as on_progress:
        on_progress("Labelling files", 0, len(parts))
        if ray:
            from unspoken.tables.cluster import label_on_ray

            done = label_on_ray(parts, open_model, ray, cpus=threads, gpus=int(device == "cuda"))
        else:
            done = map(partial(label_part, model=open_model()), parts)
        for count, each in enumerate(done, 1):
            totals += each
            on_progress("Labelling files", count, len(parts))
    return totals


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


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
