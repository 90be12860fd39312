"""The argument and options of every command that reads a user's file. They become a `Source`."""

from pathlib import Path
from typing import Annotated

import typer

FILE_HELP = "CSV, TSV, JSON Lines, Parquet, Excel, plain lines or a shared task file; '-' for standard input."

File = Annotated[Path, typer.Argument(help=FILE_HELP)]
TextColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of texts, where that is unclear.")]
LabelColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of labels, where that is unclear.")]
LabelsFile = Annotated[Path | None, typer.Option("--labels", metavar="FILE", help="The gold labels, one on each line.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The Excel sheet, where several hold data.")]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="The file's encoding, such as cp1252 or utf-16.")]
