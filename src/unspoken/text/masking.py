"""Labelled rows from raw text, by the shared task's rule: one emotion word, followed by that, because or when."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from unspoken.core.errors import UnspokenError
from unspoken.core.inputs import as_texts, clean_text
from unspoken.text.blank import BLANK, has_blank
from unspoken.text.placeholders import replace_placeholders
from unspoken.text.seen import text_hashes
from unspoken.text.tokens import TASK_PLACEHOLDERS, token_spans, tokenize

Words = Mapping[str, Iterable[str]]  # for each label, the words that stand for it

EMOTION_WORDS: Words = {
    "anger": ("angry", "furious"),
    "disgust": ("disgusted", "disgusting"),
    "fear": ("afraid", "fearful", "frightened", "scared"),
    "joy": ("cheerful", "happy", "joyful"),
    "sad": ("depressed", "sad", "sorrowful", "unhappy"),
    "surprise": ("astonished", "astounded", "shocked", "startled", "stunned", "surprised", "surprising"),
}

_CONNECTIVES = (["that"], ["because"], ["when"])
_NEGATION_REACH = 6  # tokens
_NEGATION = re.compile(
    r"n't\b|\b(?:not|no|non|un|never|neither|nor|none|nobody|noone|nothing|without|cannot|hardly|barely|scarcely"
    r"|rarely|seldom|less|far from|anything but|(?:ai|are|ca|could|did|do|does|had|has|have|is|should|was|were|wo"
    r"|would)nt)\b"
)
_CLAUSE_END = re.compile(r"[.!?;:…]|\[newline\]|\b(?:and|(?<!anything )but|because)\b")
_RETWEET = re.compile(r"^(?:RT @USERNAME:? )+", re.IGNORECASE)


@dataclass(frozen=True)
class Masked:
    """The texts that were kept, each with its blank and its label, and how many were left out for each reason."""

    texts: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)


def mask(texts: Iterable[str | None], words: Words = EMOTION_WORDS) -> Masked:
    """Put a blank in place of each text's emotion word, which gives the label."""
    return mask_stream(as_texts(texts), words)


def mask_stream(texts: Iterable[str], words: Words) -> Masked:
    """`mask` for texts that are known to be strings. Only those that are kept stay in memory."""
    label_of = _labels_by_word(words)
    masked = Masked()
    seen: set[bytes] = set()
    for text in texts:
        outcome = _mask_one(text, label_of)
        if isinstance(outcome, str):
            masked.left_out[outcome] += 1
        elif (key := text_hashes([_RETWEET.sub("", outcome[0])]).tobytes()) in seen:
            masked.left_out["duplicate"] += 1
        else:
            seen.add(key)
            masked.texts.append(outcome[0])
            masked.labels.append(outcome[1])
    return masked


def _mask_one(text: str, label_of: dict[str, str]) -> tuple[str, str] | str:
    """The text with its blank, and its label; or the reason to leave it out."""
    text = " ".join(replace_placeholders(clean_text(text), TASK_PLACEHOLDERS).split())
    if not text:
        return "empty"
    if has_blank(text):
        return "has a blank already"
    spans = token_spans(text)
    keys = [_key(text[start:end]) for start, end in spans]
    found = [position for position, key in enumerate(keys) if key in label_of]
    if len(found) != 1:
        return "several emotion words" if found else "no emotion word"
    position = found[0]
    if keys[position + 1 : position + 2] not in _CONNECTIVES:
        return "not followed by that, because or when"
    before = " ".join(keys[max(position - _NEGATION_REACH, 0) : position])
    if _NEGATION.search(_CLAUSE_END.split(before)[-1]):
        return "negated"
    start, end = spans[position]
    return text[:start] + BLANK + text[end:], label_of[keys[position]]


def _key(token: str) -> str:
    return token.casefold().replace("’", "'").removeprefix("#")


def _labels_by_word(words: Words) -> dict[str, str]:
    label_of: dict[str, str] = {}
    for label, group in words.items():
        for word in as_texts(group):
            if not label.strip() or len(tokenize(word)) != 1 or not _key(word):
                raise UnspokenError(f"The word list needs a label and one word, not {label[:40]!r} and {word[:40]!r}.")
            if (other := label_of.setdefault(_key(word), label)) != label:
                raise UnspokenError(f"The word list gives {word[:40]!r} to both {other[:40]!r} and {label[:40]!r}.")
    if not label_of:
        raise UnspokenError("The word list is empty.")
    return label_of
