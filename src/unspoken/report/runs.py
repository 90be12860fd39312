"""The sections on how models were made: training, ensembles and studies."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from statistics import fmean, stdev

import msgspec

from unspoken.analysis.runs import Step, Study, VariantScores, curve, varying_axes
from unspoken.analysis.subsets import Selection
from unspoken.report.blocks import Block, Body, Plot, Plots, Style, Table, Tile, Tiles, clip, percent
from unspoken.report.plots import GREY, PERCENT_AXIS, SERIES, line, named_axis, plot_text

_MEASURES = {
    "loss": ("Training loss", {}),
    "learning_rate": ("Learning rate", {"tickformat": ".2~e", "rangemode": "tozero"}),
    "dev_macro_f1": ("Dev macro-F1", PERCENT_AXIS),
    "dev_accuracy": ("Dev accuracy", PERCENT_AXIS),
}
_DATA_AXIS = "train_share"


def training(histories: Mapping[str, Sequence[Step]]) -> Body:
    if not histories:
        return Body("No --model is a folder with a training history.")
    plots, cells = [], []
    for measure, (title, axis) in _MEASURES.items():
        most = 50 if measure == "loss" else 300  # the loss of a single batch is mostly noise
        curves = {name: curve(history, measure, most) for name, history in histories.items()}
        traces = [line(name, xy[:, 0], xy[:, 1], colour) for (name, xy), colour in zip(curves.items(), cycle(SERIES))]
        plots.append(Plot(title, traces, {"xaxis": {"title": {"text": "Epoch"}}, "yaxis": axis}, 270))
        cells += [(name, measure, *point) for name, xy in curves.items() for point in xy.tolist()]
    table = Table("training", {"Model": "text", "Measure": "text", "Epoch": "text", "Value": "text"}, cells, 0)
    return Body(
        "As recorded during training. The dev rows are the run's own, not those of this file.", [Plots(plots), table]
    )


def ensemble(selections: Mapping[str, Selection]) -> Body:
    if not selections:
        return Body("No --model is an ensemble.")
    blocks: list[Block] = []
    for name, selection in selections.items():
        chosen = ", ".join(selection.members[member] for member in selection.chosen)
        tiles = [
            Tile("Members chosen", f"{len(selection.chosen)} of {len(selection.members)}", clip(chosen, 120)),
            Tile("Macro-F1", percent(selection.score), "on the rows that chose them"),
            Tile("Cross-validated", percent(selection.cross_validated), "on rows held out from the choice"),
        ]
        cells = [msgspec.structs.astuple(scores) for scores in selection.by_size]
        sizes, *scores = zip(*cells, strict=True)
        styles = zip(("Best", "Mean", "Worst"), scores, (SERIES[0], SERIES[2], GREY), strict=True)
        layout = {"xaxis": {"title": {"text": "Members"}, "dtick": 1}, "yaxis": PERCENT_AXIS}
        blocks += [
            Tiles(tiles),
            Plots(
                [
                    Plot(
                        f"Dev macro-F1 of {name}",
                        [line(title, sizes, y, colour) for title, y, colour in styles],
                        layout,
                    )
                ]
            ),
            Table("ensemble", {"Members": "count", "Best": "percent", "Mean": "percent", "Worst": "percent"}, cells, 0),
        ]
    return Body("The subsets of each size that were tried, on the ensemble's own dev rows.", blocks)


def ablation(study: Study) -> Body:
    drawn = {*_heat_maps(study), *_data_curves(study)}
    variants = [variant for variant in study.variants if variant.grid not in drawn]
    return Body(
        "Each variant of the study against its base, on the study's own dev rows.",
        [_table("ablation", study, variants, 60)],
    )


def heat_maps(study: Study) -> Body:
    blocks: list[Block] = []
    for name, grid in _heat_maps(study).items():
        (across, xs), (down, ys) = varying_axes(grid).items()
        columns, rows = list(dict.fromkeys(xs)), list(dict.fromkeys(ys))
        scores = {(x, y): 100 * fmean(variant.macro_f1) for x, y, variant in zip(xs, ys, grid, strict=True)}
        trace = {
            "type": "heatmap",
            "z": [[scores.get((x, y)) for x in columns] for y in rows],
            "texttemplate": "%{z:.1f}",
            "hovertemplate": "Macro-F1 %{z:.2f}<extra></extra>",
            "colorscale": [[0, "#e6e9fc"], [1, "#3446c4"]],
            "showscale": False,
            "hoverongaps": False,
            "xgap": 3,
            "ygap": 3,
        }
        layout = {
            "hovermode": "closest",
            "xaxis": named_axis(columns, title={"text": plot_text(across, 60)}),
            "yaxis": named_axis(rows, title={"text": plot_text(down, 60)}),
        }
        plot = Plot(f"Dev macro-F1: {name}", [trace], layout, max(280, 90 + 44 * len(rows)))
        blocks += [Plots([plot]), _table("heat-map", study, grid, 0)]
    return Body("Two settings at once. Darker is better." if blocks else "The study has no grid over two axes.", blocks)


def data_curves(study: Study) -> Body:
    blocks: list[Block] = []
    for name, grid in _data_curves(study).items():
        grid = sorted(grid, key=lambda variant: variant.settings[_DATA_AXIS])
        x = [variant.settings[_DATA_AXIS] for variant in grid]
        traces = []
        for title, measure, colour in (("Macro-F1", "macro_f1", SERIES[0]), ("Accuracy", "accuracy", SERIES[1])):
            seeds = [getattr(variant, measure) for variant in grid]
            whiskers = {"array": [_spread(scores) for scores in seeds], "color": colour, "thickness": 1}
            traces.append(line(title, x, [fmean(scores) for scores in seeds], colour, error_y=whiskers))
        layout = {"xaxis": PERCENT_AXIS | {"title": {"text": "Share of the training rows"}}, "yaxis": PERCENT_AXIS}
        blocks += [Plots([Plot(f"Dev scores: {name}", traces, layout)]), _table("data-curve", study, grid, 0)]
    lead = "A curve that still climbs says that more labels would help. Whiskers are one standard deviation over seeds."
    return Body(lead if blocks else f"The study has no grid over {_DATA_AXIS} alone.", blocks)


def _heat_maps(study: Study) -> dict[str, list[VariantScores]]:
    return {name: grid for name, grid in study.grids().items() if len(varying_axes(grid)) == 2}


def _data_curves(study: Study) -> dict[str, list[VariantScores]]:
    return {name: grid for name, grid in study.grids().items() if list(varying_axes(grid)) == [_DATA_AXIS]}


def _spread(scores: Sequence[float]) -> float | None:
    return stdev(scores) if len(scores) > 1 else None


def _table(name: str, study: Study, variants: Sequence[VariantScores], shown: int) -> Table:
    columns: dict[str, Style] = {"Variant": "text", "Settings": "quote", "Seeds": "count"}
    cells: list[list[object]] = [
        [each.name, clip(", ".join(f"{key} = {value}" for key, value in each.settings.items())), len(each.macro_f1)]
        for each in variants
    ]
    for title, measure in (("Macro-F1", "macro_f1"), ("Accuracy", "accuracy")):
        columns |= {title: "percent", f"{title} SD": "percent", f"{title} change": "points"}
        for row, variant in zip(cells, variants, strict=True):
            scores = getattr(variant, measure)
            row += [fmean(scores), _spread(scores), fmean(scores) - fmean(getattr(study.base_variant, measure))]
    caption = "Means over seeds. A change smaller than the standard deviation (SD) may be noise." if shown else ""
    return Table(name, columns, cells, shown, caption)
