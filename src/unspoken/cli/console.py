"""Writing to the terminal, so that users' text stays text."""

import logging
import re
import sys
from collections.abc import Sequence

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal would obey. Pass it to Rich inside `Text`, never as markup."""
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def say(message: str) -> None:
    """A line for the user, kept apart from the command's output."""
    print(printable(message), file=sys.stderr)


def aligned(rows: Sequence[Sequence[object]]) -> str:
    """Plain columns that are never cut or wrapped to fit a terminal, since every digit matters."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in cells)


class SayHandler(logging.Handler):
    """Passes the library's notices on to the user."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
