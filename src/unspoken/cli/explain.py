"""`unspoken explain`."""

import sys
from dataclasses import asdict
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unspoken.classifier import load
from unspoken.cli import file_options
from unspoken.cli.console import printable, say
from unspoken.cli.options import Device, ModelName, Only, Threads, split_only

if TYPE_CHECKING:
    from unspoken.analysis.explanation import Explanation

# From faint to strong, among the 256 colours that nearly every terminal has.
_FOR = ("navajo_white1", "sandy_brown", "dark_orange")
_AGAINST = ("light_cyan1", "light_sky_blue1", "deep_sky_blue1")


def explain(
    file: Annotated[Path | None, typer.Argument(help=file_options.FILE_HELP)] = None,
    text: Annotated[list[str] | None, typer.Option(help="A text to explain, not a file. Can be repeated.")] = None,
    model: ModelName = "fast",
    label: Annotated[str | None, typer.Option(help="Explain this label rather than the predicted one.")] = None,
    only: Only = None,
    json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each text.")] = False,
    text_column: file_options.TextColumn = None,
    sheet: file_options.Sheet = None,
    encoding: file_options.Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Show which tokens drove each prediction, by leaving each one out."""
    from unspoken.tables.read import stream_texts
    from unspoken.tables.source import Source

    file_options.require_one_input(file, text)
    classifier = load(model, threads=threads, device=device)
    for each in text or stream_texts(Source(file or "-", text_column=text_column, sheet=sheet, encoding=encoding)):
        explanation = classifier.explain(each, label=label, only=split_only(only))
        if json:
            print(dumps(asdict(explanation)))
        else:
            _show(explanation)
    if not json and sys.stdout.isatty():
        say("Orange speaks for the label, blue against. A number is how far its probability falls without the token.")


def _show(explanation: "Explanation") -> None:
    from rich.console import Console
    from rich.text import Text

    line = Text()
    for stretch, token in explanation.stretches():
        shade = round(3 * token.strength) if token else 0
        line.append(
            printable(stretch), f"black on {(_FOR if shade > 0 else _AGAINST)[abs(shade) - 1]}" if shade else ""
        )
    # In a pipe there are no colours, and this line is all that tells the tokens apart.
    strongest = "  ".join(f"{token.text} {token.weight:+.2f}" for token in explanation.strongest())
    parts = Text(printable(explanation.heading()), "bold"), line, Text(printable(strongest), "dim")
    Console(soft_wrap=True).print(Text("\n").join(part for part in parts if part), end="\n\n")
