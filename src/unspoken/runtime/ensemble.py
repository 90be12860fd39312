"""The mean of several models' probabilities."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from unspoken.core.labels import label_indices
from unspoken.core.manifest import Manifest, read_manifest
from unspoken.core.model import Floats, Model
from unspoken.text.script import mostly_other_script


def member_folders(folder: Path, count: int) -> list[Path]:
    return [folder / "members" / str(number) for number in range(1, count + 1)]


class EnsembleModel:
    def __init__(self, folder: Path, manifest: Manifest, open_member: Callable[[Path], Model]) -> None:
        folders = member_folders(folder, len(manifest.recipe["members"]))
        self.labels = manifest.labels
        self._members = [open_member(member) for member in folders]
        self._columns = [label_indices(self.labels, member.labels) for member in self._members]
        self._latin_only = np.array([read_manifest(member).text.latin_only for member in folders])

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        """A member that cannot read a text's script has no say on that text, as long as another can."""
        ignored = np.outer(self._latin_only, [mostly_other_script(text) for text in texts])
        say = (~ignored | ignored.all(axis=0)).astype(np.float32)[:, :, None]  # members x N x 1
        total = np.zeros((len(texts), len(self.labels)), dtype=np.float32)
        for member, columns, weight in zip(self._members, self._columns, say / say.sum(axis=0), strict=True):
            total += weight * member.predict_proba(texts)[:, columns]
        return total
