"""Mentions, links and line breaks, whether they are real or written as in the shared task's files."""

import re
from typing import NamedTuple

from unspoken.text.blank import BLANK_PATTERN

_PATTERN = re.compile(
    rf"(?P<blank>{BLANK_PATTERN.pattern})"
    r"|(?P<mention>(?-i:@USERNAME)|(?<!\w)@\w+)"
    r"|(?P<newline>\[NEWLINE\]|\r\n?|\n)"
    r"|(?P<url>http://url\.removed|(?:https?://|\bwww\.)[^\s\[\u2000-\u3299\U0001f000-\U0001faff]+)",  # no emoji
    re.IGNORECASE,
)


class Placeholders(NamedTuple):
    """What to write for each of the four."""

    blank: str
    mention: str
    newline: str
    url: str


def replace_placeholders(text: str, placeholders: Placeholders) -> str:
    return _PATTERN.sub(lambda match: getattr(placeholders, str(match.lastgroup)), text)
