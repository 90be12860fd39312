"""A user's file, what they said about it, and its bytes as lines."""

import codecs
import gzip
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from unspoken.core.errors import UnspokenError, first_line

MAX_LINE_CHARACTERS = 10_000_000


@dataclass(frozen=True)
class Source:
    """A file to read. The path "-" is standard input."""

    path: Path | str
    text_column: str | None = None
    label_column: str | None = None
    labels_file: Path | str | None = None
    sheet: str | None = None
    encoding: str = "utf-8"

    def __str__(self) -> str:
        return "Standard input" if str(self.path) == "-" else str(self.path)

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @property
    def files(self) -> list[Path]:
        """What an output must not overwrite."""
        given = [str(path) for path in (self.path, self.labels_file) if path is not None]
        return [Path("/dev/stdin" if path == "-" else path) for path in given]


def suffix_of(path: Path | str) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(source: Source) -> Iterator[IO[bytes]]:
    """The unzipped bytes, which can be read again and again. For that, a pipe is kept in a nameless temporary file."""
    with ExitStack() as stack:
        piped = str(source.path) == "-"
        file: IO[bytes] = sys.stdin.buffer if piped else stack.enter_context(Path(source.path).open("rb"))
        if piped or not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        if starts_with(file, b"\x1f\x8b"):
            file = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file, mode="rb")))
        try:
            yield file
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise UnspokenError(f"{source} is a damaged gzip file: {first_line(error)}.") from error


def starts_with(file: IO[bytes], magic: bytes) -> bool:
    file.seek(0)
    start = file.read(len(magic))
    file.seek(0)
    return start == magic


def read_lines(file: IO[bytes], source: Source, newline: str = "\n") -> Iterator[str]:
    """Every line from the start, with its ending. With `newline=""` a lone CR ends a line too."""
    file.seek(0)
    try:
        encoding = "utf-8-sig" if codecs.lookup(source.encoding).name == "utf-8" else source.encoding
        text = io.TextIOWrapper(file, encoding, newline=newline)
    except LookupError as error:
        raise UnspokenError(f"--encoding {source.encoding} is unknown. Try utf-8, utf-16 or cp1252.") from error
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise UnspokenError(f"{source}, row {number}: the limit is {MAX_LINE_CHARACTERS:,} characters a line.")
            if number == 1 and "\0" in line[:2]:  # UTF-16 with no byte-order mark can be valid UTF-8
                raise UnicodeError
            yield line
    except UnicodeError as error:
        raise UnspokenError(
            f"{source} is not {source.encoding.upper()} text. "
            "Name its encoding, such as --encoding cp1252 or --encoding utf-16."
        ) from error
    finally:
        if not file.closed:
            text.detach()
