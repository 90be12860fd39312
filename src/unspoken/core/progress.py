"""How long work tells its caller how far it has come."""

from collections.abc import Callable

OnProgress = Callable[[str, int, int], None]  # what is being done, how much is done, how much there is


def unwatched(stage: str, done: int, total: int) -> None:
    """The `OnProgress` of a caller who does not ask."""
