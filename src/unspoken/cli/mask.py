"""`unspoken mask`: labelled rows from raw text."""

from pathlib import Path
from typing import Annotated

import typer

from unspoken.cli.console import say
from unspoken.cli.file_options import Encoding, File, Sheet, TextColumn
from unspoken.core.errors import UnspokenError
from unspoken.core.labels import label_indices, order_labels
from unspoken.tables.columns import named_column
from unspoken.tables.output import require_writable
from unspoken.tables.read import open_table, stream_texts, texts_of
from unspoken.tables.source import Source
from unspoken.tables.write import format_of, write_rows
from unspoken.text.masking import EMOTION_WORDS, Words, mask_stream


def mask(
    file: File,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="The file to write; its ending picks the format.")
    ] = None,
    words: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own word list: a table with the columns label and word.")
    ] = None,
    text_column: TextColumn = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Make training rows from raw text: a blank replaces the emotion word, and the word gives the label."""
    source = Source(file, text_column=text_column, sheet=sheet, encoding=encoding)
    inputs = [*source.files, *([words] if words else [])]
    require_writable(out, inputs)
    format_of(out)  # a wrong ending is refused before the work
    masked = mask_stream(stream_texts(source), _read_words(words, encoding) if words else EMOTION_WORDS)
    if masked.texts:
        write_rows(out, ["label", "text"], zip(masked.labels, masked.texts, strict=True), inputs)

    say(f"Kept {len(masked.texts):,} of {len(masked.texts) + masked.left_out.total():,} texts.")
    for label in sorted(set(masked.labels)):
        say(f"{masked.labels.count(label):9,}  kept as {label}")
    for reason, count in masked.left_out.most_common():
        say(f"{count:9,}  left out: {reason}")
    if not masked.texts:
        raise UnspokenError("No text follows the rule, so nothing was written.")


def _read_words(path: Path, encoding: str) -> Words:
    with open_table(Source(path, text_column="word", label_column="label", encoding=encoding)) as table:
        columns = [named_column(table, name, "--words") for name in ("label", "word")]
        labels, words = ([cell for batch in table.batches() for cell in texts_of(table, batch, at)] for at in columns)
    names = order_labels(labels)
    grouped: dict[str, list[str]] = {name: [] for name in names}
    for position, word in zip(label_indices(labels, names), words, strict=True):
        grouped[names[position]].append(word)
    return grouped
