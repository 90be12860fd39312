"""Hashes of training texts, by which a model knows the rows that it has seen."""

from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from unspoken.core.folders import reading
from unspoken.text.wording import plain_wording

SEEN_FILE = "seen.npy"
Hashes = NDArray[np.uint64]


def text_hashes(texts: Iterable[str]) -> Hashes:
    """Eight bytes a text, whatever its letter case, spacing, mentions and links."""
    forms = (plain_wording(text, spell_emoji=False).casefold().replace(" ", "") for text in texts)
    return np.frombuffer(b"".join(blake2b(form.encode(), digest_size=8).digest() for form in forms), dtype="<u8")


def write_seen(folder: Path, *hashes: Hashes) -> None:
    np.save(folder / SEEN_FILE, np.unique(np.concatenate(hashes)))


def read_seen(folder: Path) -> Hashes:
    with reading(folder):
        return np.load(folder / SEEN_FILE)
