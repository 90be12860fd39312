"""The argument and options of every command that reads a user's file. They become a `Source`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from unspoken.core.errors import UnspokenError

FILE_HELP = "CSV, TSV, JSON Lines, Parquet, Excel, plain lines or a shared task file; '-' for standard input."

File = Annotated[Path, typer.Argument(help=FILE_HELP)]
TextColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of texts, where that is unclear.")]
LabelColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of labels, where that is unclear.")]
LabelsFile = Annotated[Path | None, typer.Option("--labels", metavar="FILE", help="The gold labels, one on each line.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The Excel sheet, where several hold data.")]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="The file's encoding, such as cp1252 or utf-16.")]


def require_one_input(file: Path | None, texts: list[str] | None) -> None:
    """For the commands that take a file, standard input or --text."""
    if file and texts:
        raise UnspokenError("Give a file or --text, not both.")
    if not file and not texts and sys.stdin.isatty():
        raise UnspokenError('Give a file, or a text such as --text "The bus left without me."')
    if file and " " in file.name and not file.exists():
        raise UnspokenError(f"There is no file {file}. If that is a text, put --text before it.")
