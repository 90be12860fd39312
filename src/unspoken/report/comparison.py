"""The section that sets several models side by side."""

import numpy as np

from unspoken.analysis.estimates import ALPHA, holm, paired_change, paired_f1_change, share
from unspoken.analysis.rows import Rows
from unspoken.report.blocks import Block, Body, Note, Table, counted
from unspoken.report.scores import macro_f1


def comparison(rows: Rows, labelled: Rows) -> Body:
    if len(rows.models) < 2:
        return Body("This needs more than one --model.")
    return _by_score(labelled) if len(labelled) else _by_agreement(rows)


def _by_score(rows: Rows) -> Body:
    notes: list[Block] = []
    seen = np.any([model.seen for model in rows.models if model.seen is not None], axis=0)
    if seen.all():
        notes.append(
            Note("Every row was training data for one of these models, so this is no fair test.", warning=True)
        )
    elif seen.any():
        notes.append(Note(f"This section leaves out {counted(seen.sum(), 'row')} that a model was trained on."))
        rows = rows.take(~seen)
    first, *others = rows.models
    results = {model.name: rows.evaluation(model) for model in rows.models}
    overall = [
        (name, macro_f1(result), share(round(result.accuracy * result.rows), result.rows), result.calibration_error)
        for name, result in results.items()
    ]
    changes = [paired_change(rows.right, model.predicted == rows.gold) for model in others]
    tests = [
        (
            model.name,
            paired_f1_change(rows.gold, first.predicted, model.predicted, len(rows.labels)),
            change,
            p,
            "within noise" if p >= ALPHA else "more accurate" if change.value > 0 else "less accurate",
        )
        for model, (change, _), p in zip(others, changes, holm([p for _, p in changes]).tolist(), strict=True)
    ]
    gold = [label for label, score in results[first.name].per_label.items() if score.tp + score.fn]
    per_label = [(label, *(result.per_label[label].f1 for result in results.values())) for label in gold]
    return Body(
        f"The same {counted(len(rows), 'row')} under each model. The other sections are about {first.name}.",
        [
            *notes,
            Table(
                "models",
                {"Model": "text", "Macro-F1": "bar", "Accuracy": "bar", "Calibration error": "percent"},
                overall,
            ),
            Table(
                "model-tests",
                {
                    f"Against {first.name}": "text",
                    "Macro-F1": "change",
                    "Accuracy": "change",
                    "p": "p",
                    "Verdict": "text",
                },
                tests,
                caption="Points, with paired 95% intervals. p is from McNemar's test of accuracy, Holm-corrected.",
            ),
            Table("model-labels", {"Label": "label", **{f"F1, {name}": "percent" for name in results}}, per_label),
        ],
    )


def _by_agreement(rows: Rows) -> Body:
    counts = np.array([np.bincount(model.predicted, minlength=len(rows.labels)) for model in rows.models])
    shares = [
        (rows.labels[i], *(share(n, len(rows)) for n in counts[:, i].tolist())) for i in np.flatnonzero(counts.sum(0))
    ]
    agreement = [
        (each.name, share(int((each.predicted == rows.predicted).sum()), len(rows))) for each in rows.models[1:]
    ]
    return Body(
        f"With no gold labels, only the answers can be compared. The other sections are about {rows.models[0].name}.",
        [
            Table("models", {"Label": "label", **{f"Share, {model.name}": "bar" for model in rows.models}}, shares),
            Table("agreement", {"Model": "text", f"Same answer as {rows.models[0].name}": "bar"}, agreement),
        ],
    )
