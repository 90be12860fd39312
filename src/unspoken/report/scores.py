"""The sections on how well a model does: scores, confusion, errors and calibration."""

import numpy as np

from unspoken.analysis import estimates, metrics
from unspoken.analysis.estimates import Estimate, share
from unspoken.analysis.evaluation import Evaluation
from unspoken.analysis.rows import Rows
from unspoken.report.blocks import (
    Block,
    Body,
    Matrix,
    Note,
    Plot,
    Plots,
    Table,
    Tile,
    Tiles,
    clip,
    counted,
    percent,
    span,
)
from unspoken.report.plots import GREY, PERCENT_AXIS, SERIES, line

_MATRIX_LABELS = 30
_MATRIX_TEXTS = 2000
_NO_CONFIDENCE = "No predicted label comes with a confidence."


def macro_f1(result: Evaluation) -> Estimate:
    return Estimate(result.macro_f1, *result.macro_f1_interval)


def scores(rows: Rows) -> Body:
    result = rows.evaluation(rows.models[0])
    tiles = [Tile("Macro-F1", percent(result.macro_f1), span(macro_f1(result)))]
    if accuracy := share(int(rows.right.sum()), len(rows)):
        tiles.append(Tile("Accuracy", percent(accuracy.value), span(accuracy)))
    unanswered = int((~rows.answered).sum())
    detail = f"{unanswered:,} empty or unsure, counted as errors" if unanswered else f"{(~rows.right).sum():,} wrong"
    tiles.append(Tile("Labelled rows", f"{len(rows):,}", detail))
    if result.unseen:
        tiles.append(Tile("Macro-F1, new rows only", percent(result.unseen.macro_f1), span(macro_f1(result.unseen))))
    table = Table(
        "scores",
        {"Label": "label", "Rows": "count", "Precision": "bar", "Recall": "bar", "F1": "bar"},
        [
            (label, s.tp + s.fn, share(s.tp, s.tp + s.fp), share(s.tp, s.tp + s.fn), estimates.f1(s.tp, s.fp, s.fn))
            for label, s in result.per_label.items()
            if s.tp + s.fn
        ],
        caption="Small figures and whiskers are 95% intervals.",
    )
    return Body("How often the prediction matches the gold label.", [*_seen_note(result), Tiles(tiles), table])


def _seen_note(result: Evaluation) -> list[Block]:
    if result.seen_rows is None:
        return [Note("These predictions come from the file, so it is unknown whether their model was trained on it.")]
    if not result.seen_rows:
        return []
    amount = f"{result.seen_rows:,} of these {result.rows:,}" if result.unseen else "all of these"
    return [Note(f"The model was trained on {amount} rows, which flatters the scores on this page.", warning=True)]


def confusion(rows: Rows) -> Body:
    counts = rows.confusion()
    sizes = counts.sum(axis=1)
    used = np.flatnonzero(sizes + counts.sum(axis=0))
    across = np.sort(used[np.argsort(-sizes[used], kind="stable")][:_MATRIX_LABELS])
    down = across[sizes[across] > 0]
    limit = min(50, _MATRIX_TEXTS // (len(down) * len(across)))

    def cell(gold: int, predicted: int) -> dict[str, object]:
        found = rows.surest((rows.gold == gold) & (rows.predicted == predicted), limit)
        return {
            "count": int(counts[gold, predicted]),
            "share": float(counts[gold, predicted] / sizes[gold]),
            "texts": [(clip(rows.texts[row]) or "(empty)", _about(rows, row)) for row in found],
        }

    names = rows.labels
    matrix = Matrix([names[i] for i in down], [names[i] for i in across], [[cell(g, p) for p in across] for g in down])
    pairs = [(names[g], names[p], counts[g, p], counts[g, p] / sizes[g]) for g, p in np.argwhere(counts)]
    table = Table("confusion", {"Gold": "label", "Predicted": "label", "Rows": "count", "Share": "percent"}, pairs, 0)
    cut = f" Only the {_MATRIX_LABELS} largest labels are drawn." if len(used) > len(across) else ""
    return Body(
        f"Each row shows where the texts of one gold label went. Choose a cell to read them.{cut}", [matrix, table]
    )


def _about(rows: Rows, row: int) -> str:
    confidence = "" if np.isnan(rows.confidence[row]) else f" · {rows.confidence[row]:.0%} confident"
    return f"Row {rows.numbers[row]}{confidence}"


def errors(rows: Rows) -> Body:
    if np.isnan(rows.confidence).all():
        return Body(_NO_CONFIDENCE)
    if not (found := rows.surest(~rows.right & rows.answered, 200)):
        return Body("No label was predicted wrongly.")
    names = rows.labels
    table = Table(
        "errors",
        {"Text": "quote", "Gold": "label", "Predicted": "label", "Confidence": "percent", "Row": "text"},
        [
            (
                clip(rows.texts[r]),
                names[rows.gold[r]],
                names[rows.predicted[r]],
                float(rows.confidence[r]),
                rows.numbers[r],
            )
            for r in found
        ],
        shown=12,
    )
    return Body("Where the model was surest and still wrong. Mistakes in the gold labels show up here too.", [table])


def calibration(rows: Rows) -> Body:
    if not (known := rows.answered & ~np.isnan(rows.confidence)).any():
        return Body(_NO_CONFIDENCE)
    confidence, right = rows.confidence[known], rows.right[known]
    sizes, claimed, reached = metrics.calibration_bins(confidence, right)
    found = [estimate for n, x in zip(sizes.tolist(), reached, strict=True) if (estimate := share(round(n * x), n))]
    whiskers = {"array": [e.high - e.value for e in found], "arrayminus": [e.value - e.low for e in found]}
    traces = [
        line("Ideal", [0, 1], [0, 1], GREY, mode="lines", hoverinfo="skip") | {"line": {"color": GREY, "dash": "dot"}},
        line(
            "Model",
            claimed,
            reached,
            SERIES[0],
            error_y=whiskers | {"color": SERIES[0], "thickness": 1},
            text=[counted(size, "row") for size in sizes],
        ),
    ]
    axis = PERCENT_AXIS | {"range": [-0.02, 1.02]}
    layout = {"xaxis": axis | {"title": {"text": "Confidence"}}, "yaxis": axis | {"title": {"text": "Accuracy"}}}
    gap = metrics.calibration_error(confidence, right)
    bins = list(zip(claimed.tolist(), sizes, found, strict=True))
    return Body(
        f"Confidence and accuracy differ by {100 * gap:.1f} points on average. "
        "Below the dotted line the model is too sure of itself, and above it too modest.",
        [
            Plots([Plot("Accuracy at each level of confidence", traces, layout | {"showlegend": False})]),
            Table("calibration", {"Mean confidence": "percent", "Rows": "count", "Accuracy": "bar"}, bins, 0),
        ],
    )
