"""Writing to the terminal, so that users' text stays text."""

import logging
import re
import sys

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal would obey. Pass it to Rich inside `Text`, never as markup."""
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def say(message: str) -> None:
    """A line for the user, kept apart from the command's output."""
    print(printable(message), file=sys.stderr)


class SayHandler(logging.Handler):
    """Passes the library's notices on to the user."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
