"""`unspoken tokenize`: a line of tokens for each line of text."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from unspoken.cli.console import printable
from unspoken.cli.file_options import Encoding
from unspoken.core.errors import UnspokenError
from unspoken.core.inputs import MAX_TEXT_CHARACTERS
from unspoken.tables.source import Source, open_bytes, read_lines


def tokenize(
    file: Annotated[Path, typer.Argument(help="One text on each line; '-' for standard input.")],
    tags: Annotated[bool, typer.Option("--tags", help="Write token/TAG, with CMU ARK part-of-speech tags.")] = False,
    raw: Annotated[bool, typer.Option("--raw", help="Leave the blank, mentions and links as they are.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Split each line into tweet tokens, after the paper's preprocessing."""
    from unspoken.text import tokens
    from unspoken.text.tagger import tag

    source = Source(file, encoding=encoding)
    split = tokens.tokenize if raw else tokens.paper_tokens
    on_terminal = sys.stdout.isatty()
    with open_bytes(source) as data:
        # A first pass, so that a bad file is refused before any output.
        for number, line in enumerate(read_lines(data, source), 1):
            if tags and len(line.rstrip("\r\n")) > MAX_TEXT_CHARACTERS:
                raise UnspokenError(f"{source}, row {number}: --tags takes {MAX_TEXT_CHARACTERS:,} characters a line.")
        for line in read_lines(data, source):
            found = split(line.rstrip("\r\n"))
            if tags:
                found = [f"{token}/{name}" for token, name in zip(found, tag(found), strict=True)]
            output = " ".join(found)
            sys.stdout.buffer.write(f"{printable(output) if on_terminal else output}\n".encode())
    sys.stdout.buffer.flush()
