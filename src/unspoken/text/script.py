"""Which script a text is written in."""

import unicodedata

from unspoken.text.placeholders import Placeholders, replace_placeholders

_NOTHING = Placeholders(" ", " ", " ", " ")


def mostly_other_script(text: str) -> bool:
    """Whether most letters are not Latin. Mentions, links and the blank do not count."""
    if text.isascii():
        return False
    text = unicodedata.normalize("NFKC", replace_placeholders(text, _NOTHING))
    letters = [character for character in text if character.isalpha()]
    latin = sum(letter < "\u0370" or "\u1d00" <= letter < "\u1f00" for letter in letters)
    return len(letters) > 2 * latin
