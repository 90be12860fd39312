"""Which column holds the texts, the gold labels and the predictions."""

import re
from collections.abc import Sequence
from itertools import chain, count

from unspoken.core.errors import UnspokenError
from unspoken.core.labels import EMOTIONS, label_key
from unspoken.tables import header
from unspoken.tables.table import SAMPLE_ROWS, Table, as_text

_PREDICTION = re.compile(r"(unspoken\d*_)?prediction")
_PREDICTED = re.compile(r"(.* )?pred(s|icted|ictions?)?( (label|emotion|class)s?)?")  # as other systems name it


def text_column(table: Table) -> int:
    """By the flag, by a usual name, or as the only column of sentences."""
    if table.source.text_column is not None:
        return named_column(table, table.source.text_column, "--text-column")
    everything = range(len(table.names))
    exact = [index for index in everything if table.names[index].strip().casefold() == "text"]
    if len(exact) == 1 or len(everything) == 1:
        return (exact or everything)[0]
    sample = _sample(table)
    named = {
        index
        for index, name in enumerate(table.names)
        if header.is_named("".join(header.name_words(name)[-1:]), header.TEXT_NAMES)
    }
    prose = {index for index in everything if header.is_prose(sample[index])}
    if len(found := (named & prose) or (named | prose)) == 1:
        (index,) = found
        # A sentence may be a survey's question, or the first row of a file with no header.
        if header.could_be_name(table.names[index]) or any(map(_heads_numbers, table.names, sample)):
            return index
    raise _not_found(table, "texts", "--text-column")


def _heads_numbers(name: str, cells: list[str]) -> bool:
    """Words above a column of numbers or dates show that the first row is a header."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    return header.could_be_name(name) and len(filled) >= 3 and all(cell[0].isdigit() for cell in filled)


def label_column(table: Table, text: int, names: frozenset[str] = header.LABEL_NAMES) -> int | None:
    """By the flag, by a usual name, or as the only column of emotions. None where there is no such column."""
    if table.source.label_column is not None:
        if (chosen := named_column(table, table.source.label_column, "--label-column")) == text:
            raise UnspokenError(f"{table.source}: the column {table.names[text]!r} cannot be both text and label.")
        return chosen
    ours = prediction_columns(table.names).values()
    others = [index for index in range(len(table.names)) if index != text and index not in ours]
    exact = [index for index in others if table.names[index].strip().casefold() == "label"]
    if len(exact) == 1:
        return exact[0]
    sample = _sample(table)
    named = [index for index in others if header.is_named(table.names[index], names)]
    guessed = [index for index in others if "predict" in table.names[index].casefold() or _is_predicted(table, index)]
    emotions = [index for index in others if header.holds_emotions(sample[index]) and index not in guessed]
    found = [index for index in named if index in emotions] or sorted({*named, *emotions})
    if len(found) > 1:
        raise no_label_column(table)
    return found[0] if found else None


def predicted_column(table: Table) -> int | None:
    """By its name, or as the only column of labels. Beside another such column, `label` may well be the gold."""
    if ours := prediction_columns(table.names):
        return ours["prediction"]
    if len(table.names) == 1:
        return 0
    found = [index for index in range(len(table.names)) if _is_predicted(table, index)]
    if not found and (label := label_column(table, text=-1)) is not None:
        keys = [[label_key(cell) for cell in cells if cell.strip()] for cells in _sample(table)]
        known = {*keys[label], *EMOTIONS}
        found = [i for i, own in enumerate(keys) if i == label or 2 * sum(key in known for key in own) > len(own)]
    if len(found) > 1:
        raise UnspokenError(
            f"{table.source}: cannot tell which column holds the predictions. Rename it to 'prediction'. "
            f"The columns: {_listed(table)}."
        )
    return found[0] if found else None


def _is_predicted(table: Table, column: int) -> bool:
    return _PREDICTED.fullmatch(" ".join(header.name_words(table.names[column]))) is not None


def has_column(table: Table, name: str) -> bool:
    return bool(_columns_named(table, name))


def no_label_column(table: Table) -> UnspokenError:
    return _not_found(table, "labels", "--label-column, or a file of labels with --labels")


def named_column(table: Table, name: str, flag: str) -> int:
    """The column of that name, whatever its letter case and outer spaces unless those tell two apart."""
    loose = _columns_named(table, name)
    found = [index for index in loose if table.names[index] == name] or loose
    if len(found) != 1:
        amount = "several columns" if found else "no column"
        raise UnspokenError(f"{table.source} has {amount} named {name!r} ({flag}). Its columns: {_listed(table)}.")
    return found[0]


def _columns_named(table: Table, name: str) -> list[int]:
    return [index for index, each in enumerate(table.names) if each.strip().casefold() == name.strip().casefold()]


def new_names(labels: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
    """The names of the columns that `predict` adds. Where one is taken, all get a prefix."""
    used = {name.strip().casefold() for name in taken}
    plain = ["prediction", "confidence", *(f"p_{label}" for label in labels)]
    prefixes = chain(["", "unspoken_"], (f"unspoken{number}_" for number in count(2)))
    prefix = next(each for each in prefixes if used.isdisjoint((each + name).casefold() for name in plain))
    return [prefix + name for name in plain]


def prediction_columns(names: Sequence[str]) -> dict[str, int]:
    """The columns that `predict` added last, by their names without the prefix."""
    start = max((index for index, name in enumerate(names) if _PREDICTION.fullmatch(name)), default=None)
    if start is None:
        return {}
    prefix = names[start].removesuffix("prediction")
    return {
        name.removeprefix(prefix): index
        for index, name in enumerate(names)
        if index == start or name == f"{prefix}confidence" or (name.startswith(f"{prefix}p_") and index > start)
    }


def _sample(table: Table) -> list[list[str]]:
    batch = next(table.batches(), None)
    return (
        [[as_text(cell) for cell in column[:SAMPLE_ROWS]] for column in batch.columns]
        if batch
        else [[]] * len(table.names)
    )


def _not_found(table: Table, what: str, flag: str) -> UnspokenError:
    advice = (
        "" if all(map(header.could_be_name, filter(None, table.names))) else " If those are data, add a header row."
    )
    return UnspokenError(
        f"{table.source}: cannot tell which column holds the {what}. Name it with {flag}. "
        f"The columns: {_listed(table)}.{advice}"
    )


def _listed(table: Table) -> str:
    return ", ".join(repr(name[:60]) for name in table.names[:40]) + (", ..." if len(table.names) > 40 else "")
