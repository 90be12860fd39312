"""Part-of-speech tags for tweet tokens, in the CMU ARK tag set.

A linear model: each feature of a token votes on that token's tag and on its neighbours' tags, and Viterbi decoding
adds the scores of tag pairs. recipes/tagger.py trains it; tagger.md credits the data.
"""

import html
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np

from unspoken.core.model import Floats
from unspoken.text.blank import BLANK, BLANK_PATTERN
from unspoken.text.tokens import PAPER_PLACEHOLDERS, SHORT_PLACEHOLDERS, TASK_PLACEHOLDERS, is_emoji

TAGS = tuple("NO^SZVLMAR!DP&TXY#@~UE$,G")
WEIGHTS_FILE = Path(__file__).with_name("tagger.npz")

# The training data has no placeholders or emoji. Each gets a fixed tag, and its neighbours see a stand-in.
_STAND_INS = {
    placeholder: stand_in
    for placeholders in (TASK_PLACEHOLDERS, PAPER_PLACEHOLDERS, SHORT_PLACEHOLDERS)
    for placeholder, stand_in in zip(
        placeholders, [("happy", "A"), ("@name", "@"), (".", ","), ("http://", "U")], strict=True
    )
}
_TYPEWRITER = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "…": "..."})
_REPEAT = re.compile(r"(.)\1+")


def tag(tokens: Sequence[str]) -> list[str]:
    """One of `TAGS` for each token of one text."""
    if not tokens:
        return []
    votes = np.array([_votes(token[:64]) for token in ("", *tokens, "")])
    return [TAGS[index] for index in best_path(token_scores(votes), _weights()[2])]


def features(token: str) -> list[int]:
    """Hashes of what a token looks like. The empty token stands for the edge of a text."""
    token = html.unescape(token).translate(_TYPEWRITER)
    if re.match(r"@\w", token):
        token = "@name"
    elif token.startswith(("http://", "https://", "www.")):
        token = "http://"
    word = re.sub(r"\d", "0", token.lower())
    shape = "".join("X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in token)
    short_shape, squeezed = _REPEAT.sub(r"\1", shape), _REPEAT.sub(r"\1", word).replace("'", "")
    names = [
        "bias",
        f"token {token}",
        f"word {word}",
        f"squeezed {squeezed}",
        f"consonants {squeezed[:1]}{re.sub('[aeiou]', '', squeezed[1:])}",
        f"shape {short_shape}",
        f"shape and length {short_shape} {min(len(word), 6)}",
        f"letters {any(map(str.isalpha, word))} digits {'0' in word}",
        *(f"first {shape[:size]}" for size in (1, 2)),
        *(f"prefix {word[:size]}" for size in range(1, 6)),
        *(f"suffix {word[-size:]}" for size in range(1, 6)),
    ]
    return [crc32(name.encode(errors="replace")) for name in dict.fromkeys(names)]


def token_scores(votes: Floats) -> Floats:
    """From votes on the (previous, own, next) tag, (N + 2) x 3 x tags with both edges, to scores, N x tags."""
    return votes[2:, 0] + votes[1:-1, 1] + votes[:-2, 2]


def best_path(scores: Floats, pairs: Floats) -> list[int]:
    """The tags with the highest sum of scores, where `pairs[a, b]` is the score of tag b after tag a."""
    best = [scores[0]]
    for row in scores[1:]:
        best.append(np.maximum.reduce(best[-1][:, None] + pairs) + row)
    path = [int(best.pop().argmax())]
    for row in reversed(best):
        path.append(int((row + pairs[:, path[-1]]).argmax()))
    return path[::-1]


@lru_cache(maxsize=50_000)
def _votes(token: str) -> Floats:
    rows, weights, _ = _weights()
    if BLANK_PATTERN.fullmatch(token):
        token = BLANK
    token, fixed = (":)", "E") if is_emoji(token) else _STAND_INS.get(token, (token, None))
    votes = weights[[rows[key] for key in features(token) if key in rows]].sum(axis=0, dtype=np.float32)
    if fixed:
        votes[1] = np.where(np.array(TAGS) == fixed, 0, -np.inf)
    return votes


@cache
def _weights() -> tuple[dict[int, int], np.ndarray, Floats]:
    """The row of each feature; the rows, features x 3 x tags; and the scores of tag pairs."""
    with np.load(WEIGHTS_FILE) as file:
        return {key: row for row, key in enumerate(file["features"].tolist())}, file["weights"], file["pairs"]
