"""Texts to the token sequences that embedders and the network read. Training and prediction share this."""

from typing import NamedTuple

from unspoken.text.blank import with_blank
from unspoken.text.placeholders import Placeholders, replace_placeholders
from unspoken.text.tokens import PAPER_PLACEHOLDERS, SHORT_PLACEHOLDERS, paper_tokens
from unspoken.training.recipes import Iiidyt

MAX_TOKENS = 256
MAX_TOKEN_CHARACTERS = 100
_CLOSE = 48  # tokens around the blank that are in every window of a long text


class Sentence(NamedTuple):
    """1 to `MAX_TOKENS` tokens."""

    tokens: list[str]
    spaced: list[bool]  # whether anything stood between a token and the one before it
    names: Placeholders


def sentences_of(text: str, recipe: Iiidyt) -> list[Sentence]:
    """One sentence or, for a long text, the blank with its close context beside each stretch of the rest in turn."""
    text = with_blank(text, recipe.template)
    names = SHORT_PLACEHOLDERS if recipe.short_placeholders else PAPER_PLACEHOLDERS
    tokens = paper_tokens(
        text,
        short_placeholders=recipe.short_placeholders,
        remove_emoji=recipe.remove_emoji,
        remove_blank=recipe.remove_blank,
    )
    if not tokens:
        return [Sentence(["."], [False], names)]
    written, end, spaced = replace_placeholders(text, names), 0, []
    for token in tokens:
        start = written.find(token, end)
        spaced.append(start > end > 0)
        end = start + len(token)
    tokens = [token[:MAX_TOKEN_CHARACTERS] for token in tokens]
    if len(tokens) <= MAX_TOKENS:
        return [Sentence(tokens, spaced, names)]
    windows = _windows(len(tokens), tokens.index(names.blank) if names.blank in tokens else 0)
    return [Sentence([tokens[at] for at in window], [spaced[at] for at in window], names) for window in windows]


def _windows(length: int, blank: int) -> list[list[int]]:
    """The positions in each window. The first is the stretch that follows the blank, or else the one before it."""
    start = min(max(0, blank - _CLOSE // 3), length - _CLOSE)
    close, room = range(start, start + _CLOSE), MAX_TOKENS - _CLOSE
    after = [[*close, *range(at, min(at + room, length))] for at in range(close.stop, length, room)]
    return after + [[*range(max(0, at - room), at), *close] for at in range(start, 0, -room)]
