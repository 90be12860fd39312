"""Tweet tokens: words, emoji, emoticons, hashtags, mentions, links, numbers and punctuation.

Time is linear in the text, because every pattern either keeps what it has read or gives up within a fixed distance.
"""

from collections.abc import Iterator

import regex

from unspoken.text.blank import BLANK, BLANK_PATTERN
from unspoken.text.placeholders import Placeholders, replace_placeholders

TASK_PLACEHOLDERS = Placeholders(BLANK, "@USERNAME", "[NEWLINE]", "http://url.removed")
PAPER_PLACEHOLDERS = Placeholders("__TRIGGERWORD__", "__USERNAME__", "__NEWLINE__", "__URL__")
SHORT_PLACEHOLDERS = Placeholders("_TW_", "_UN_", "_NL_", "_URL_")

# The grapheme cluster rules for emoji (Unicode annex 29). `\X` has them too, but is quadratic on a row of flags.
_EMOJI = regex.compile(
    r"(?:\p{Regional_Indicator}{1,2}|[#*0-9]\ufe0f?\u20e3|[\p{Extended_Pictographic}\p{Emoji_Modifier}])"
    r"(?:\u200d\p{Extended_Pictographic}|[\p{Grapheme_Cluster_Break=Extend}\u200d])*+"
)
_HASHTAG = regex.compile(r"[#＃][\d_]*+\w++")

# These are cut out first, so they stay whole whatever they are glued to.
_WHOLE = regex.compile(rf"(?i:{BLANK_PATTERN.pattern}|\[NEWLINE\])|@USERNAME|http://url\.removed|{_EMOJI.pattern}")

_SPACE = r"\s\x1c-\x1f"  # what `str.split` splits at
_LINK_REST = rf"""[^{_SPACE}<>"“”\[\]]*[\w/=]"""  # without the punctuation of the sentence around it
_NAME = r"\w{1,64}+(?:[.+-]\w{1,64}+){0,6}"
_TOKEN = regex.compile(
    rf"""
      [A-Za-z]++(?!\S)                                          # most tokens, so tried first
    # links and addresses
    | (?i:https?://|www\.){_LINK_REST}
    | {_NAME}@{_NAME}\.[A-Za-z]{{2,24}}\b
    | {_NAME}\.(?:com|org|net|edu|gov|io|ly|uk)\b(?:/{_LINK_REST})?
    # emoticons
    | >?[:;=]['’]?[-^o]?(?:\)++|\(++|\]++|\[++|(?:D++|[Pp]++|[Oo]++|[Ss3/\\|*$@])(?![\w/]))
    | (?<!\S)(?:[()]{{1,4}}-?['’]?[:;=]|D['’]?:|/:|\\o/)(?![\w()])
    | (?:<|&lt;)/?3++(?!\d)
    | (?:[-^><;=*@.~+]_{{1,16}}[-^><;=*@.~+]|[-^>]\.[-^<]|\^-\^)(?!\w)
    | ¯\\_\(ツ\)_/¯
    # hashtags, mentions, HTML entities and arrows
    | [#＃]\w++ | (?<!\w)@\w++ | &(?:amp|lt|gt|quot|apos|nbsp|\#\d{{1,6}}); | [-=]{{1,8}}>++ | <[-=]++
    # abbreviations, and endings that have lost their word
    | \p{{L}}(?:\.\p{{L}})+\b(?:\.(?!\.))? | (?:Mrs?|Ms|Dr|Prof|St|Jr|vs)\.(?!\.) | (?i:w/o?|b/c)(?!\w)
    | ['’](?i:s|d|m|ll|re|ve|em)(?![\w'’])
    # words and numbers: can't, first-time, f**k, R&B, 1,000.50, 9:30pm, 5%
    | \w++(?:(?:['’-]|\*{{1,4}}|(?<=\p{{Lu}})&(?=\p{{Lu}})|(?<=\d)[.,:/](?=\d))\w++)*+(?:(?<=\d)%)?
    # the end of a sentence, or a run of any other character
    | [.!?…]++ | ([^{_SPACE}])\1*+\p{{M}}*+
    """,
    regex.VERBOSE,
)


def token_spans(text: str) -> list[tuple[int, int]]:
    """Where each token starts and ends. Only white space lies between them."""
    return [match.span() for match in _matches(text)]


def tokenize(text: str) -> list[str]:
    """The tokens, exactly as they are written in the text."""
    return [match[0] for match in _matches(text)]


def _matches(text: str) -> Iterator[regex.Match[str]]:
    start = 0
    for whole in _WHOLE.finditer(text):
        yield from _TOKEN.finditer(text, start, whole.start())
        yield whole
        start = whole.end()
    yield from _TOKEN.finditer(text, start)


def is_emoji(token: str) -> bool:
    return not token.isascii() and _EMOJI.fullmatch(token) is not None


def is_hashtag(token: str) -> bool:
    """As on Twitter, a number such as `#1` is not one."""
    return _HASHTAG.fullmatch(token) is not None and not is_emoji(token)


def paper_tokens(
    text: str, *, short_placeholders: bool = False, remove_emoji: bool = False, remove_blank: bool = False
) -> list[str]:
    """Tokens after the paper's four replacements: the blank, mentions, line breaks and links. There may be none."""
    names = SHORT_PLACEHOLDERS if short_placeholders else PAPER_PLACEHOLDERS
    if remove_blank:
        names = names._replace(blank="")
    tokens = tokenize(replace_placeholders(text, Placeholders(*(f" {name} " for name in names))))
    return [token for token in tokens if not is_emoji(token)] if remove_emoji else tokens
