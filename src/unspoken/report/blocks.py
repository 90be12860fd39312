"""What a section is made of. Every string in here is plain text, which the page escapes."""

import csv
import io
import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from unspoken.analysis.estimates import Estimate

# `bar` and `change` cells are estimates. `mix` cells are pairs of a label and its share.
Style = Literal["text", "quote", "label", "token", "count", "percent", "points", "p", "bar", "change", "mix"]
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONE_SYMBOL = re.compile("[\u203c\u2049\u2600-\u27bf]")


class Tile(NamedTuple):
    title: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Tiles:
    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Note:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Table:
    name: str  # of its CSV file
    columns: dict[str, Style]
    rows: Sequence[Sequence[Any]]
    shown: int = 60  # rows on the page; the CSV has them all
    caption: str = ""

    def csv_address(self) -> str:
        """Shares run from 0 to 1. An estimate takes three columns."""
        file = io.StringIO()
        writer = csv.writer(file)
        writer.writerow(
            _inert(title.strip() + ending)
            for title, style in self.columns.items()
            for ending in (("", " (low)", " (high)") if style in ("bar", "change") else ("",))
        )
        for row in self.rows:
            cells = zip(row, self.columns.values(), strict=True)
            writer.writerow(_inert(part) for cell, style in cells for part in _csv_cells(cell, style))
        return "data:text/csv;base64," + b64encode(file.getvalue().encode("utf-8-sig", "replace")).decode()

    def reaches(self) -> list[float]:
        """The value at the end of each column's bars: its largest, or 100% where shares stand side by side."""
        reaches = []
        for column, style in enumerate(self.columns.values()):
            estimates = [row[column] for row in self.rows if isinstance(row[column], Estimate)]
            widest = max([abs(end) for estimate in estimates for end in estimate] + [0.01])
            reaches.append(1 if style == "bar" and list(self.columns.values()).count("bar") > 1 else widest)
        return reaches


@dataclass(frozen=True)
class Plot:
    """Plotly's traces and layout. Plotly reads markup in strings, so users' text goes through `plot_text`."""

    title: str
    traces: Sequence[dict[str, Any]]
    layout: dict[str, Any]
    height: int = 340


@dataclass(frozen=True)
class Plots:
    plots: Sequence[Plot]


@dataclass(frozen=True)
class Matrix:
    gold: Sequence[str]
    predicted: Sequence[str]
    cells: Sequence[Sequence[dict[str, Any]]]  # each with its count, its share of the row, and texts


@dataclass(frozen=True)
class Cloud:
    axes: Sequence[str]
    traces: Sequence[dict[str, Any]]
    groups: Sequence[dict[str, Any]]  # to highlight


class Card(NamedTuple):
    label: str
    detail: str
    tokens: Sequence[tuple[str, str]]  # each with its tooltip
    quotes: Sequence[str]


@dataclass(frozen=True)
class Cards:
    cards: Sequence[Card]


Block = Tiles | Note | Table | Plots | Matrix | Cloud | Cards


@dataclass(frozen=True)
class Body:
    lead: str
    blocks: Sequence[Block] = field(default_factory=list)  # with none, the lead says why the section does not apply


def clip(text: str, limit: int = 280) -> str:
    """One line of bounded length, with nothing that would reorder the words around it."""
    line = _INVISIBLE.sub("\ufffd", " ".join(text.split()))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def token_text(name: str) -> str:
    """With the selector that has a browser draw a symbol such as a heart as an emoji."""
    return name + "\ufe0f" if _LONE_SYMBOL.fullmatch(name) else clip(name, 60)


def percent(share: float) -> str:
    return f"{share:.1%}"


def points(change: float) -> str:
    return f"{100 * change:+.1f}".replace("-", "−") if round(change, 3) else "0.0"


def span(estimate: Estimate) -> str:
    return f"95% interval {100 * estimate.low:.1f} to {100 * estimate.high:.1f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _csv_cells(cell: Any, style: Style) -> Sequence[Any]:
    if style in ("bar", "change"):
        return cell or [None] * 3
    return ["; ".join(f"{label} {share:.3f}" for label, share in cell) if style == "mix" else cell]


def _inert(cell: Any) -> Any:
    """A spreadsheet would run a text that begins like a formula."""
    if isinstance(cell, str):
        return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    return cell if not isinstance(cell, float) else "" if cell != cell else f"{cell:.6g}"
