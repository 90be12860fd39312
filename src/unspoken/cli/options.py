"""Options that several commands share."""

from typing import Annotated

import typer

ModelName = Annotated[str, typer.Option("--model", "-m", help="'fast', 'accurate' or a model folder.")]
Only = Annotated[str | None, typer.Option(metavar="A,B,C", help="Choose among these labels only, and renormalise.")]
MinConfidence = Annotated[float, typer.Option(min=0, max=1, help="Below this confidence the prediction is 'unsure'.")]
Threads = Annotated[int | None, typer.Option(min=1, help="CPU threads. Default: all that this process may use.")]
Device = Annotated[str, typer.Option(help="'cpu' or 'cuda'.")]


def split_only(only: str | None) -> list[str] | None:
    return None if only is None else [label for label in only.split(",") if label.strip()]
