"""The sections on single tokens and patterns: artefacts, emoji and hashtags."""

from collections.abc import Sequence

import numpy as np

from unspoken.analysis import metrics
from unspoken.analysis.artefacts import Artefact, scores_without
from unspoken.analysis.estimates import ALPHA, share
from unspoken.analysis.features import Features, Kind
from unspoken.analysis.metrics import Ints
from unspoken.analysis.removal import MIN_ROWS, Effect, Predict, frequent_targets, removal_effects
from unspoken.analysis.rows import Rows
from unspoken.report.blocks import Block, Body, Note, Style, Table, Tile, Tiles, counted, percent, span, token_text


def artefacts(rows: Rows, found: Sequence[Artefact]) -> Body:
    lead = "Tokens, and patterns at the blank, that nearly fix the gold label. A model may learn them as shortcuts."
    if not found:
        return Body(lead, [Note("Nothing was found that chance could not explain.")])
    table = Table(
        "artefacts",
        {
            "Shortcut": "token",
            "Label": "label",
            "Rows": "count",
            "Purity": "bar",
            "Accuracy on them": "percent",
            "Accuracy without": "percent",
            "Macro-F1 without": "percent",
        },
        [
            (
                token_text(each.name),
                rows.labels[each.label],
                len(each.rows),
                share(each.hits, len(each.rows)),
                float(rows.right[each.rows].mean()),
                *scores_without(rows, each.rows),
            )
            for each in found
        ],
        caption="Purity is the share of a shortcut's rows that have its label. Letter case is ignored.",
    )
    covered = np.unique(np.concatenate([each.rows for each in found]))
    tiles = [Tile("Rows with a shortcut", f"{len(covered):,}", f"{percent(len(covered) / len(rows))} of all")]
    whole = metrics.accuracy(rows.confusion()), metrics.macro_f1(rows.confusion())
    for name, rest, before in zip(("Accuracy", "Macro-F1"), scores_without(rows, covered), whole, strict=True):
        if rest is not None:
            tiles.append(Tile(f"{name} without them", percent(rest), f"{percent(float(before))} with them"))
    return Body(lead, [Tiles(tiles), table])


def removal(rows: Rows, features: Features, kind: Kind, predict: Predict | None) -> Body:
    plural = "emoji" if kind == "emoji" else f"{kind}s"
    holds = features.holds(kind)
    if not holds.any():
        return Body(f"No labelled text has {plural}.")
    sides = [
        (f"{word} {plural}", int(side.sum()), accuracy)
        for word, side in (("With", holds), ("Without", ~holds))
        if (accuracy := share(int(rows.right[side].sum()), int(side.sum())))
    ]
    tiles = [Tile(f"{name}: {counted(size, 'row')}", f"{percent(x.value)} right", span(x)) for name, size, x in sides]
    blocks: list[Block] = [
        Tiles(tiles),
        Table(f"{plural}-presence", {"Texts": "text", "Rows": "count", "Accuracy": "bar"}, sides, 0),
    ]

    targets = frequent_targets(features, kind)
    columns: dict[str, Style] = {kind.title(): "token", "Rows": "count", "Gold labels": "mix", "Accuracy": "percent"}
    cells = [
        [token_text(each.name or "all"), len(each.rows), _mix(rows, each.rows), float(rows.right[each.rows].mean())]
        for each in targets
    ]
    caption = f"The most frequent of those in at least {MIN_ROWS} rows. "
    if predict is None:
        caption += "Give --model to score the texts again without them."
    else:
        columns |= {"Once removed": "percent", "Change": "change", "Verdict": "text"}
        for row, effect in zip(cells, removal_effects(rows, targets, predict), strict=True):
            row += [effect.accuracy, effect.change, _verdict(effect)]
        caption += "Changes are in points, with paired 95% intervals. The verdict also allows for the number of tests."
    lead = f"Texts with {plural} may be easier for other reasons. Removing one from the same texts shows what it adds."
    return Body(lead, [*blocks, Table(plural, columns, cells, caption=caption)])


def _mix(rows: Rows, where: Ints) -> list[tuple[str, float]]:
    counts = np.bincount(rows.gold[where])
    return [
        (rows.labels[i], float(counts[i] / len(where))) for i in np.argsort(-counts, kind="stable")[:12] if counts[i]
    ]


def _verdict(effect: Effect) -> str:
    return "within noise" if effect.p >= ALPHA else "helps" if effect.change.value < 0 else "misleads"
