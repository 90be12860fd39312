"""Which tokens drove a prediction, found by leaving each out."""

import html
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from unspoken.core.errors import UnspokenError
from unspoken.core.labels import label_indices
from unspoken.core.records import Predictions
from unspoken.text.blank import BLANK_PATTERN
from unspoken.text.tokens import token_spans

MAX_SCORED_CHARACTERS = 400_000  # in all the shortened copies of one text
_FAINT = 0.05  # where even the largest weight is below this, no token is drawn at full strength

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Token:
    """`weight` is how far the label's probability falls without it. `strength` is that on a scale of -1 to 1."""

    text: str
    start: int
    end: int
    weight: float | None  # None for the blank, and where the rest of the text cannot be read
    strength: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """A prediction and its tokens. An empty or unreadable text has no confidence and no tokens."""

    text: str
    label: str | None
    confidence: float | None
    probabilities: dict[str, float]
    tokens: list[Token]
    run_length: int = 1  # in a long text, this many tokens in a row are left out together and share a weight

    def strongest(self, count: int = 5) -> list[Token]:
        """The tokens that speak most for or against the label."""
        return sorted((token for token in self.tokens if token.weight), key=lambda token: -abs(token.strength))[:count]

    def stretches(self) -> Iterator[tuple[str, Token | None]]:
        """The whole text in order: each token, and the space before it."""
        end = 0
        for token in self.tokens:
            yield self.text[end : token.start], None
            yield token.text, token
            end = token.end
        yield self.text[end:], None

    def heading(self) -> str:
        if self.confidence is None:
            return f"{self.label}: the model cannot read this script" if self.label else "no label: the text is empty"
        runs = f" (tokens left out {self.run_length} at a time)" if self.run_length > 1 else ""
        return f"{self.label} {self.confidence:.2f}{runs}"

    def _repr_html_(self) -> str:
        text = "".join(_marked(token) if token else _html(between) for between, token in self.stretches())
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><b>{_html(self.heading())}</b> '
            '<small style="opacity:.7">orange speaks for it, blue against</small>'
            f'<div style="white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.9">{text}</div></div>'
        )


def explain(text: str, predict: Callable[[list[str]], Predictions], label: str | None, choices: int) -> Explanation:
    """Explain `label`, or else the predicted one. `choices` is the number of labels that `predict` may give."""
    whole = predict([text])
    [answer] = whole.records()
    column = whole.probabilities[0].argmax() if label is None else label_indices([label], whole.labels)[0]
    if answer.confidence is None:
        return Explanation(text, answer.label, None, {}, [])
    label, confidence = whole.labels[column], float(whole.probabilities[0, column])
    if not confidence:
        raise UnspokenError(f"The label {label!r} is ruled out for this text, so no token speaks for or against it.")

    spans = token_spans(text)
    free = [span for span in spans if not BLANK_PATTERN.fullmatch(text, *span)]
    length = max(1, math.ceil(len(free) / (MAX_SCORED_CHARACTERS // len(text))))
    runs = [free[start : start + length] for start in range(0, len(free), length)]
    if len(spans) == 1:  # nothing would be left to read, so the token is measured against chance
        without = [1 / choices] * len(runs)
    else:
        without = predict([_without(text, run) for run in runs]).probabilities[:, column].tolist()
    weights = {
        span: confidence - rest for run, rest in zip(runs, without, strict=True) if not math.isnan(rest) for span in run
    }
    scale = max([_FAINT, *map(abs, weights.values())])
    tokens = [Token(text[slice(*span)], *span, weights.get(span), weights.get(span, 0) / scale) for span in spans]
    return Explanation(text, label, confidence, answer.probabilities, tokens, length)


def _without(text: str, run: Sequence[Span]) -> str:
    """A space takes each token's place, so that its neighbours do not join into another word."""
    starts, ends = zip(*run, strict=True)
    return " ".join(text[end:start] for end, start in zip((0, *ends), (*starts, len(text)), strict=True))


def _marked(token: Token) -> str:
    if token.weight is None:
        return _html(token.text)
    colour = f"rgba({'240,130,30' if token.weight > 0 else '60,140,240'},{0.65 * abs(token.strength):.2f})"
    style = f"background:{colour};border-radius:3px;padding:2px 0"
    return f'<span title="{token.weight:+.3f}" style="{style}">{_html(token.text)}</span>'


def _html(text: str) -> str:
    """Notebooks set whatever stands between two dollar signs as a formula, unless each is in its own element."""
    return html.escape(text).replace("$", "<span>$</span>")
