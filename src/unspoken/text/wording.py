"""A text as a pretrained language model reads it best."""

import html
import re
import unicodedata
from functools import lru_cache

from unspoken.text.blank import BLANK
from unspoken.text.placeholders import Placeholders, replace_placeholders

_PLAIN = Placeholders(blank=BLANK, mention="@user", newline=" ", url="http")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|nbsp|#39);")
_TYPEWRITER = str.maketrans("‘’“”", "''\"\"")
# Runs of code points that can be part of an emoji; `emoji` decides which of them are.
_MAYBE_EMOJI = re.compile("[#*0-9]?[\xa9\xae\u200d\u203c-\u3299\ufe0f\U0001f000-\U0001faff\U000e0020-\U000e007f]+")
_SKIN_TONE = re.compile("[\U0001f3fb-\U0001f3ff\ufe0f]")


def plain_wording(text: str, *, spell_emoji: bool) -> str:
    """One line, with placeholders as `@user` and `http` and, if asked, emoji as their names."""
    text = replace_placeholders(_ENTITY.sub(lambda match: html.unescape(match[0]), text), _PLAIN)
    if not text.isascii():
        if spell_emoji:
            text = _MAYBE_EMOJI.sub(lambda match: _spell(match[0][:64]) + match[0][64:], text)
        text = unicodedata.normalize("NFKC", text).translate(_TYPEWRITER)
    return " ".join(text.split())


@lru_cache(maxsize=4096)
def _spell(run: str) -> str:
    import emoji  # slow to import, and most single texts have none

    said = set()

    def name(_: str, facts: dict[str, str]) -> str:
        words = facts["en"].strip(":").replace("_", " ")
        if words in said:  # a row of the same emoji says no more than one
            return ""
        said.add(words)
        return f" ({words}) "

    return emoji.replace_emoji(_SKIN_TONE.sub("", run), name)
