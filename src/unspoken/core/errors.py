"""The errors that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class UnspokenError(Exception):
    """Something that the user can put right. The message is one line that says what and how."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a missing library, imported inside this block, into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UnspokenError(
            f"This needs the '{extra}' extra ({error.name} is missing). "
            f'In a clone of unspoken, run: pip install ".[{extra}]"'
        ) from error


def first_line(error: BaseException) -> str:
    """The gist of a library's error, for use inside one of our messages."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
