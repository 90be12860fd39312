"""The `unspoken` command, and the one place where errors become a line on stderr."""

import logging
import os
import sys

import typer

from unspoken.cli.ablate import ablate
from unspoken.cli.console import SayHandler, say
from unspoken.cli.distill import distill
from unspoken.cli.download import download
from unspoken.cli.ensemble import ensemble
from unspoken.cli.evaluate import evaluate
from unspoken.cli.explain import explain
from unspoken.cli.mask import mask
from unspoken.cli.predict import predict
from unspoken.cli.report import report
from unspoken.cli.serve import serve
from unspoken.cli.tokenize import tokenize
from unspoken.cli.train import train
from unspoken.core.errors import UnspokenError

app = typer.Typer(
    help="Tells which emotion a text conveys, even when no word names it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _show_notices() -> None:
    notices = logging.getLogger("unspoken")
    notices.handlers, notices.propagate = [SayHandler()], False
    notices.setLevel(logging.INFO)


app.command()(predict)
app.command()(evaluate)
app.command()(explain)
app.command()(serve)
app.command()(train)
app.command()(distill)
app.command()(ablate)
app.command()(download)
app.command()(tokenize)
app.command()(report)
app.command()(mask)
app.command()(ensemble)


def main() -> None:
    try:
        app()
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except UnspokenError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
        sys.exit(1)
