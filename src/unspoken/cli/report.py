"""`unspoken report`."""

from pathlib import Path
from typing import Annotated

import typer

from unspoken.analysis.groups import Period
from unspoken.cli.console import say
from unspoken.cli.file_options import Encoding, File, LabelColumn, LabelsFile, Sheet, TextColumn
from unspoken.cli.options import Device, MinConfidence, Only, Threads, split_only
from unspoken.cli.progress import progress
from unspoken.tables.dates import DateOrder

_MODEL_HELP = "'fast', 'accurate' or a folder; repeat it to compare. Default: the file's predictions, or else 'fast'."


def report(
    file: File,
    out: Annotated[Path, typer.Option("--out", "-o", help="The page to write.")] = Path("report.html"),
    model: Annotated[list[str] | None, typer.Option("--model", "-m", help=_MODEL_HELP)] = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Show the shares for each of its values.")] = None,
    time: Annotated[str | None, typer.Option(metavar="COLUMN", help="Show the shares over its dates.")] = None,
    period: Annotated[Period | None, typer.Option(help="The step of --time. Default: one that fits the rows.")] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/2024.")] = None,
    study: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder that `ablate` wrote.")] = None,
    labels: LabelsFile = None,
    unlabelled: Annotated[bool, typer.Option("--unlabelled", help="Ignore the file's gold labels.")] = False,
    only: Only = None,
    min_confidence: MinConfidence = 0.0,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Write one offline page: the emotions in a file and, given gold labels, how well a model finds them."""
    from unspoken.reporting import write_report
    from unspoken.tables.source import Source

    with progress() as on_progress:
        write_report(
            Source(file, text_column, label_column, labels, sheet, encoding),
            out,
            models=model or (),
            by=by,
            time=time,
            period=period,
            date_order=date_order,
            study=study,
            only=split_only(only),
            min_confidence=min_confidence,
            unlabelled=unlabelled,
            threads=threads,
            device=device,
            on_progress=on_progress,
        )
    if str(out) != "-":
        say(f"Wrote {out}.")
