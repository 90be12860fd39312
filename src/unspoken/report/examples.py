"""The sections that quote texts: what is typical of each label, and what the model was unsure of."""

import numpy as np

from unspoken.analysis.features import Features
from unspoken.analysis.rows import Rows
from unspoken.analysis.typical import LIMITS, typical_tokens
from unspoken.core.labels import UNSURE
from unspoken.report.blocks import (
    Block,
    Body,
    Card,
    Cards,
    Plot,
    Plots,
    Table,
    Tile,
    Tiles,
    clip,
    counted,
    percent,
    token_text,
)
from unspoken.report.plots import PERCENT_AXIS, SERIES
from unspoken.report.shares import largest_labels

_CARDS = 24


def examples(rows: Rows, features: Features) -> Body:
    if not rows.answered.any():
        return Body("No text was given a label.")
    features, rows, total = features.take(rows.answered), rows.take(rows.answered), len(rows)
    typical = typical_tokens(features, rows.predicted)
    cards, tokens, quotes = [], [], []
    for label in largest_labels(rows)[:_CARDS]:
        name, members = rows.labels[label], rows.predicted == label
        own = sorted(typical.get(label, []), key=lambda each: list(LIMITS).index(each.kind))
        clearest = rows.surest(members, 10)
        tokens += [(name, each.kind, token_text(each.name), each.texts, each.ratio) for each in own]
        quotes += [(name, clip(rows.texts[row]), float(rows.confidence[row]), rows.numbers[row]) for row in clearest]
        chips = [(token_text(e.name), f"In {e.texts:,} texts; {e.ratio:.0f} times as common as elsewhere") for e in own]
        detail = f"{counted(members.sum(), 'text')} · {percent(members.sum() / total)}"
        cards.append(Card(name, detail, chips, [clip(rows.texts[row]) for row in clearest[:3]]))
    lead = "Some texts of each label" if np.isnan(rows.confidence).all() else "The clearest texts of each label"
    blocks: list[Block] = [
        Cards(cards),
        Table("examples", {"Label": "label", "Text": "quote", "Confidence": "percent", "Row": "text"}, quotes, 0),
    ]
    if not tokens:
        return Body(f"{lead}. No word, emoji or hashtag stands out, which takes more texts.", blocks)
    table = Table(
        "typical", {"Label": "label", "Kind": "text", "Token": "token", "Texts": "count", "Ratio": "text"}, tokens, 0
    )
    return Body(
        f"{lead}, with the words, emoji and hashtags that are more common in it than elsewhere.",
        [*blocks, table],
    )


def unsure(rows: Rows) -> Body:
    known, refused = ~np.isnan(rows.confidence), rows.predicted == rows.labels.index(UNSURE)
    if not known.any() and not refused.any():
        return Body("The predictions come with no confidence.")
    kinds = [
        ("Over 80% confidence", rows.confidence > 0.8, "the clear cases"),
        ("Under 50% confidence", rows.confidence < 0.5, "more likely wrong than right"),
        ("Marked unsure", refused & known, "below the minimum confidence"),
        ("Not read", refused & ~known, "such as texts in another script"),
    ]
    tiles = [
        Tile(title, percent(which.mean()), f"{counted(which.sum(), 'text')}: {meaning}")
        for position, (title, which, meaning) in enumerate(kinds)
        if which.any() or (position < 2 and known.any())
    ]
    blocks: list[Block] = [Tiles(tiles)]
    if known.any():
        counts, edges = np.histogram(rows.confidence[known], bins=20, range=(0, 1))
        bars = {"type": "bar", "name": "Texts", "x": (edges[:-1] + 0.025).tolist(), "y": counts.tolist()}
        layout = {"xaxis": PERCENT_AXIS | {"range": [0, 1], "title": {"text": "Confidence"}}, "bargap": 0.08}
        least = [
            (clip(rows.texts[row]), rows.labels[rows.predicted[row]], float(rows.confidence[row]), rows.numbers[row])
            for row in rows.surest(known, 200, reverse=True)
        ]
        blocks += [
            Plots([Plot("Texts at each level of confidence", [bars | {"marker": {"color": SERIES[0]}}], layout, 260)]),
            Table(
                "unsure",
                {"Least sure": "quote", "Predicted": "label", "Confidence": "percent", "Row": "text"},
                least,
                6,
            ),
        ]
    return Body("Confidence is the probability that the model gave its best label.", blocks)
