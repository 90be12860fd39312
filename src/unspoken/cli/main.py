"""The `unspoken` command, and the one place where errors become a line on stderr."""

import io
import logging
import os
import sys
from importlib import import_module

import typer

from unspoken.cli.console import SayHandler, say
from unspoken.core.errors import UnspokenError

# Each is a function of that name in a module of that name.
COMMANDS = (
    "predict",
    "evaluate",
    "explain",
    "serve",
    "train",
    "distill",
    "ablate",
    "download",
    "tokenize",
    "report",
    "mask",
    "ensemble",
)


def create_app(wanted: str = "") -> typer.Typer:
    """With only the `wanted` command, if there is one of that name, so that no other slows its start."""
    app = typer.Typer(
        help="Tells which emotion a text conveys, even when no word names it.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(_show_notices)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        app.command()(getattr(import_module(f"unspoken.cli.{name}"), name))
    return app


def _show_notices() -> None:
    notices = logging.getLogger("unspoken")
    notices.handlers, notices.propagate = [SayHandler()], False
    notices.setLevel(logging.INFO)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # its encoding may have no emoji
    try:
        create_app("".join(sys.argv[1:2]))()
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except UnspokenError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
        sys.exit(1)
