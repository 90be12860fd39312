"""What column names look like, and which row holds them."""

import re
from collections.abc import Sequence
from statistics import median_low

from unspoken.core.labels import EMOTIONS, NEUTRAL, label_key
from unspoken.tables.source import Source

TEXT_NAMES = frozenset(
    {"text", "tweet", "message", "comment", "review", "content", "body", "sentence", "post", "feedback", "utterance"}
)
SURE_LABEL_NAMES = frozenset({"label", "emotion", "gold"})
LABEL_NAMES = SURE_LABEL_NAMES | {"class", "target", "category", "sentiment"}
MAX_TITLE_ROWS = 20

Grid = Sequence[Sequence[str]]


def name_words(name: str) -> list[str]:
    """`Review Text`, `review_text` and `reviewText` have the same words."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_named(name: str, known: frozenset[str]) -> bool:
    key = name.strip().casefold()
    return key in known or key.removesuffix("s") in known


def could_be_name(cell: str) -> bool:
    """Whether a cell is more like a column's name than like a sentence or a number."""
    return len(cell.split()) <= 2 and re.fullmatch(r"[^\W\d][\w .()/-]{0,60}(?<!\.)", cell.strip()) is not None


def is_prose(cells: Sequence[str]) -> bool:
    """Whether many of the cells have three words or more."""
    filled = [cell for cell in cells if cell.strip()]
    wordy = sum(len(re.findall(r"(?:^|\s)[^\s\w]*[^\W\d]", cell[:200])) >= 3 for cell in filled)
    return wordy > 0 and wordy * 3 >= len(filled)


def is_emotion(cell: str) -> bool:
    return label_key(cell) in (*EMOTIONS, NEUTRAL)


def holds_emotions(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    return sum(map(is_emotion, filled)) * 2 > len(filled)


def extent(row: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return max((position for position, cell in enumerate(row, 1) if cell.strip()), default=0)


def names_a_column(cell: str, source: Source) -> bool:
    chosen = [name.strip().casefold() for name in (source.text_column, source.label_column) if name]
    return cell.strip().casefold() in chosen or is_named(cell, TEXT_NAMES)


def named_header(grid: Grid, source: Source) -> int | None:
    """The first row of several cells that names the text column. Below a full row, prose must bear the name out."""
    first_full = full_header(grid)
    for index, row in enumerate(grid[:MAX_TITLE_ROWS]):
        named = [position for position, cell in enumerate(row) if names_a_column(cell, source)]
        if named and extent(row) > 1:
            below = [cells[position] for cells in grid[index + 1 :] for position in named if position < len(cells)]
            if index <= first_full or is_prose(below):
                return index
    return None


def full_header(grid: Grid) -> int:
    """The first row that is as wide as most, which titles are not."""
    width = median_low([extent(row) for row in grid if extent(row)] or [0])
    return next((index for index, row in enumerate(grid) if extent(row) >= width), 0)


def lone_header(grid: Grid, source: Source, rows: int = 3) -> int | None:
    """In a single column, the first of its first few filled rows that names it."""
    filled = [index for index, row in enumerate(grid) if extent(row)][:rows]
    return next((index for index in filled if names_a_column(grid[index][0], source)), None)
