"""The section on sentence vectors."""

from collections.abc import Sequence

import numpy as np

from unspoken.analysis.artefacts import Artefact
from unspoken.analysis.features import Features
from unspoken.analysis.projection import NEIGHBOURS, Embed, project
from unspoken.analysis.rows import NO_GOLD, Rows
from unspoken.report.blocks import Block, Body, Cloud, Table, clip, counted, token_text
from unspoken.report.plots import label_colours, plot_text


def vectors(rows: Rows, features: Features, shortcuts: Sequence[Artefact], embed: Embed | None) -> Body:
    if embed is None:
        from_file = rows.models[0].seen is None
        return Body(
            "Give --model: a file of predictions has no vectors."
            if from_file
            else "This model has no sentence vectors."
        )
    if (projection := project(rows, embed)) is None:
        return Body("A PCA needs at least four different texts that the model can read.")
    sample, labelled = projection.rows, (rows.gold != NO_GOLD).any()
    labels = (rows.gold if labelled else rows.predicted)[sample]
    colours, traces = label_colours(rows.labels), []
    for label in np.unique(labels):
        points = np.flatnonzero(labels == label)
        traces.append(
            {
                "name": plot_text(rows.labels[label]),
                "colour": colours[rows.labels[label]],
                "points": points.tolist(),
                "at": projection.points[points].astype(float).round(3).tolist(),
                "texts": [clip(rows.texts[row], 160) for row in sample[points]],
            }
        )
    groups = {token_text(each.name): np.isin(sample, each.rows) for each in shortcuts[:6]}
    groups |= {"Wrong predictions": ~rows.right[sample]} if labelled else {}
    groups |= {"With emoji": features.holds("emoji")[sample], "With hashtags": features.holds("hashtag")[sample]}
    groups = {name: group for name, group in groups.items() if group.any()}

    axes = [f"PC{number} ({share:.0%})" for number, share in enumerate(projection.variance, 1)]
    highlights = [{"name": name, "points": np.flatnonzero(group).tolist()} for name, group in groups.items()]
    blocks: list[Block] = [Cloud(axes, traces, highlights)]
    if groups:
        blocks.append(
            Table(
                "clusters",
                {
                    "Group": "text",
                    "Points": "count",
                    "Share of all points": "percent",
                    "Share of its neighbours": "percent",
                },
                [
                    (name, group.sum(), float(group.mean()), projection.togetherness(group))
                    for name, group in groups.items()
                ],
                caption=f"In a cluster, nearly all of a point's {NEIGHBOURS} nearest neighbours are in its group.",
            )
        )
    drawn = (
        f"A random {len(sample):,} of {len(rows):,} texts" if len(sample) < len(rows) else counted(len(sample), "text")
    )
    return Body(
        f"{drawn} as the model sees them, on the three main axes of a PCA, coloured by "
        f"{'gold' if labelled else 'predicted'} label. Drag to turn, and point at a dot to read it.",
        blocks,
    )
