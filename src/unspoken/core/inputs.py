"""Texts as Python callers hand them over, and the limit on their size."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from unspoken.core.errors import UnspokenError

MAX_TEXT_CHARACTERS = 100_000
_VISIBLE = re.compile(r"[^\s\u200b-\u200f\u2060\ufeff]")


def as_list(values: Iterable[Any], what: str) -> list[Any]:
    """The values of a list, an array, or a pandas or Polars series, with None for every kind of null."""
    if isinstance(values, str | bytes | Mapping) or len(getattr(values, "shape", ())) > 1:
        raise UnspokenError(f"Expected a list or one column of {what}, but got a {type(values).__name__}.")
    return [None if _is_null(value) else value for value in values]


def _is_null(value: Any) -> bool:
    return not isinstance(value, str) and (value is None or type(value).__name__ == "NAType" or value != value)


def as_texts(values: Iterable[Any]) -> list[str]:
    """Valid strings of an allowed size, with "" for a null or blank text."""
    texts = []
    for number, value in enumerate(as_list(values, "texts"), 1):
        if value is not None and not isinstance(value, str):
            raise UnspokenError(f"Text {number} is of type {type(value).__name__}, not a string.")
        if value and len(value) > MAX_TEXT_CHARACTERS:
            raise UnspokenError(f"Text {number} has {len(value):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}.")
        texts.append(clean_text(value or ""))
    return texts


def clean_text(text: str) -> str:
    """Without outer spaces, and "" where it would show nothing."""
    # Half of a cut-off emoji, common in JSON exports, is a code point that no tokenizer accepts.
    text = text.encode(errors="ignore").decode().strip()
    return text if _VISIBLE.search(text) else ""


def as_labels(values: Iterable[Any]) -> list[str]:
    """Labels as strings, with "" for a null."""
    return ["" if name is None else clean_text(str(name)) for name in as_list(values, "labels")]


def as_labelled(texts: Iterable[Any], labels: Iterable[Any]) -> tuple[list[str], list[str]]:
    """Texts and a label for each. Rows that have neither are left out."""
    checked, names = as_texts(texts), as_labels(labels)
    if len(checked) != len(names):
        raise UnspokenError(f"There are {len(checked):,} texts but {len(names):,} labels.")
    for number, (text, name) in enumerate(zip(checked, names, strict=True), 1):
        if text and not name:
            raise UnspokenError(f"Text {number} has no label.")
    if not any(checked):
        raise UnspokenError("There are no labelled texts.")
    return [text for text, name in zip(checked, names, strict=True) if name], [name for name in names if name]
