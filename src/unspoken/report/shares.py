"""The sections on the share of each label: overall, by a column and over time."""

from typing import Any

import numpy as np

from unspoken.analysis.estimates import share
from unspoken.analysis.groups import Groups, Period
from unspoken.analysis.metrics import Ints
from unspoken.analysis.rows import Rows
from unspoken.report.blocks import Body, Plot, Plots, Style, Table, Tile, Tiles, clip, counted, percent
from unspoken.report.plots import GREY, PERCENT_AXIS, label_colours, line, named_axis, plot_text

MAX_SERIES = 12
_DRAWN_GROUPS = 20
_TICKS = {"hour": "%H:%M\n%b %-d", "day": "%b %-d\n%Y", "week": "%b %-d\n%Y", "month": "%b\n%Y", "year": "%Y"}
_ROWS_FOR_LINES = 30  # in a period; with fewer, lines of shares would only draw noise


def largest_labels(rows: Rows) -> list[int]:
    counts = np.bincount(rows.predicted)
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()


def shares(rows: Rows, empty: int) -> Body:
    counts, order = np.bincount(rows.predicted).tolist(), largest_labels(rows)
    tiles = [
        Tile("Texts", f"{len(rows):,}", f"{counted(empty, 'empty row')} left out" if empty else "no empty rows"),
        Tile("Most common", clip(rows.labels[order[0]], 40), f"{percent(counts[order[0]] / len(rows))} of texts"),
    ]
    if (known := rows.confidence[~np.isnan(rows.confidence)]).size:
        doubtful = percent((rows.confidence < 0.5).mean())
        tiles.append(Tile("Median confidence", f"{np.median(known):.0%}", f"{doubtful} are under 50%"))
    table = Table(
        "shares",
        {"Label": "label", "Texts": "count", "Share": "bar"},
        [(rows.labels[label], counts[label], share(counts[label], len(rows))) for label in order],
        caption="The 95% intervals allow for the number of texts, not for the model's mistakes.",
    )
    return Body("The label that the model gave each text.", [Tiles(tiles), table])


def by_column(rows: Rows, column: str, groups: Groups) -> Body:
    counts = groups.counts(rows.predicted, len(rows.labels))
    series, sizes = _series(rows, counts), counts.sum(axis=1)
    names = [f"{clip(name, 14)} · {size:,}" for name, size in zip(groups.names[:_DRAWN_GROUPS], sizes, strict=False)]
    traces = [
        _bars(name, colour, part[: len(names)])
        | {"orientation": "h", "x": (part / sizes)[: len(names)].tolist(), "y": list(range(len(names)))}
        | {"texttemplate": "%{x:.0%}", "textposition": "inside", "insidetextanchor": "middle", "textangle": 0}
        for name, colour, part in series
    ]
    layout = {
        "barmode": "stack",
        "hovermode": "closest",
        "uniformtext": {"minsize": 11, "mode": "hide"},
        "xaxis": PERCENT_AXIS | {"range": [0, 1]},
        "yaxis": named_axis(names, autorange="reversed"),
    }
    cut = f" The plot shows the {_DRAWN_GROUPS} largest groups." if len(sizes) > len(names) else ""
    return Body(
        f"The share of each label by “{clip(column, 60)}”. Read small groups with care.{cut}",
        [
            Plots([Plot("Each group, with its number of texts", traces, layout, 120 + 36 * len(names))]),
            _table("by-column", "Group", groups, series, shown=_DRAWN_GROUPS),
        ],
    )


def over_time(rows: Rows, column: str, groups: Groups, period: Period) -> Body:
    counts = groups.counts(rows.predicted, len(rows.labels))
    series, sizes = _series(rows, counts), counts.sum(axis=1)
    x = [f"{name}-01" if period == "year" else name for name in groups.names]
    across: dict[str, Any] = {"type": "date", "showgrid": False, "hoverformat": _TICKS[period].replace("\n", " ")}
    if len(x) <= 12:
        across |= {"tickvals": x, "tickformat": _TICKS[period]}
    volume = [_bars(name, colour, part) | {"x": x, "y": part.tolist()} for name, colour, part in series]
    plots = [Plot(f"Texts in each {period}", volume, {"barmode": "stack", "xaxis": across}, 300)]
    if len(x) > 1 and np.median(sizes) >= _ROWS_FOR_LINES:
        lines = [line(name, x, part / sizes, colour) for name, colour, part in series]
        layout = {"xaxis": across, "yaxis": PERCENT_AXIS | {"rangemode": "tozero"}}
        plots.insert(0, Plot(f"Share of each {period}'s texts", lines, layout, 360))
    undated = int((groups.index < 0).sum())
    left_out = f" It leaves out {counted(undated, 'text')} with no date." if undated else ""
    return Body(
        f"Each {period} by “{clip(column, 60)}”.{left_out} Double-click a label in the legend to see it alone.",
        [
            *(Plots([plot]) for plot in plots),
            _table("over-time", period.title(), groups, series, shown=12 * (len(x) <= 12)),
        ],
    )


def _series(rows: Rows, counts: Ints) -> list[tuple[str, str, Ints]]:
    """The name, colour and counts of each label that is drawn."""
    colours, largest = label_colours(rows.labels), largest_labels(rows)
    series = [(rows.labels[i], colours[rows.labels[i]], counts[:, i]) for i in sorted(largest[:MAX_SERIES])]
    rest = largest[MAX_SERIES:]
    return [*series, ("(other labels)", GREY, counts[:, rest].sum(axis=1))] if rest else series


def _bars(name: str, colour: str, counts: Ints) -> dict[str, Any]:
    hover = {"customdata": counts.tolist(), "hovertemplate": "%{customdata:,} texts"}
    return {"type": "bar", "name": plot_text(name), "marker": {"color": colour}} | hover


def _table(name: str, title: str, groups: Groups, series: list[tuple[str, str, Ints]], shown: int) -> Table:
    counts = np.column_stack([part for _, _, part in series])
    columns: dict[str, Style] = {f"{title} ": "text", "Texts ": "count"}  # the spaces keep them apart from any label
    columns |= {label: "percent" for label, _, _ in series}
    cells = [
        (clip(group, 80), row.sum(), *(row / row.sum()).tolist())
        for group, row in zip(groups.names, counts, strict=True)
    ]
    return Table(name, columns, cells, shown)
