"""The `unspoken` command, and the one place where errors become a line on stderr."""

import os
import sys

import typer

from unspoken.cli.console import say
from unspoken.cli.predict import predict
from unspoken.cli.tokenize import tokenize
from unspoken.core.errors import UnspokenError

app = typer.Typer(
    help="Tells which emotion a text conveys, even when no word names it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _root() -> None:
    pass


app.command()(predict)
app.command()(tokenize)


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
