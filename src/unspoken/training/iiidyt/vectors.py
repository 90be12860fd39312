"""`vectors:FILE`: word vectors in GloVe's or word2vec's text format, gzipped or not."""

import gzip
import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor

from unspoken.core.errors import UnspokenError, first_line
from unspoken.core.folders import cache_folder, new_folder
from unspoken.core.manifest import Base
from unspoken.core.model import Floats
from unspoken.training.iiidyt.embedder import checksum
from unspoken.training.iiidyt.sentences import Sentence
from unspoken.training.sharing import claim_missing


class VectorEmbedder:
    def __init__(self, place: str) -> None:
        self._path = Path(place).expanduser().resolve()
        if not self._path.is_file():
            raise UnspokenError(f"There is no file of word vectors at {self._path}.")
        self.base = Base(f"vectors:{self._path}", checksum(self._path))

    def words(self, sentence: Sentence) -> list[str]:
        return sentence.tokens

    def embed(self, sentences: Sequence[list[str]]) -> list[Tensor]:
        return [torch.from_numpy(np.stack([self._vector(word) for word in words])) for words in sentences]

    def _vector(self, word: str) -> Floats:
        """An unknown word, such as the blank or an emoji, gets a small random vector that is always the same."""
        rows, table = self._table
        row = rows.get(word, rows.get(word.lower()))
        if row is not None:
            return table[row]
        # RandomState's streams are frozen, so a saved model reads the same vector under a later NumPy.
        return np.random.RandomState(zlib.crc32(word.encode())).normal(0, 0.1, table.shape[1:]).astype(np.float32)

    @cached_property
    def _table(self) -> tuple[dict[str, int], Floats]:
        """Parsing takes minutes for the large files, so it is done once, into a table that can be memory-mapped."""
        folder = cache_folder() / "vectors" / str(self.base.revision)
        for _ in claim_missing([folder]):
            with new_folder(folder) as draft:
                (draft / "words.json").write_bytes(msgspec.json.encode(_convert(self._path, draft / "table")))
        words = msgspec.json.decode((folder / "words.json").read_bytes())
        table = np.asarray(np.memmap(folder / "table", np.float32, "r")).reshape(len(words), -1)
        return {word: row for row, word in reversed(list(enumerate(words)))}, table


def _convert(source: Path, target: Path) -> list[str]:
    """Write the vectors as raw float32, and return their words."""
    words: list[str] = []
    width = number = 0
    opener = gzip.open if source.suffix.lower() == ".gz" else open
    try:
        with (
            opener(source, "rt", encoding="utf-8-sig", errors="replace", newline="\n") as lines,
            target.open("wb") as out,
        ):
            for number, line in enumerate(lines, 1):
                fields = line.rstrip().replace("\t", " ").split(" ")
                if number == 1 and len(fields) == 2 and all(map(str.isdigit, fields)):  # word2vec's header
                    width = int(fields[1])
                elif line.strip():
                    width = width or len(fields) - 1
                    vector = np.array(fields[-width:], dtype=np.float32)
                    if not 0 < width < len(fields) or not np.isfinite(vector).all():
                        raise ValueError(f"expected a word and {width or 'some'} numbers")
                    words.append(" ".join(fields[:-width]))  # a few of GloVe's words hold spaces
                    out.write(vector.tobytes())
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UnspokenError(
            f"{source}, line {max(1, number)}: not GloVe or word2vec text ({first_line(error)[:80]})."
        ) from error
    if not words:
        raise UnspokenError(f"{source} holds no word vectors.")
    return words
