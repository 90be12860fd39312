"""From model folders and dev rows to the folder of their best ensemble."""

import logging
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from unspoken.analysis.subsets import FOLDS, SELECTION_FILE, Selection, select
from unspoken.classifier import Texts, load
from unspoken.core.card import write_card
from unspoken.core.errors import UnspokenError
from unspoken.core.folders import new_folder, require_free
from unspoken.core.inputs import as_labelled, as_list
from unspoken.core.labels import label_indices, label_key
from unspoken.core.manifest import Manifest, TextSettings, read_manifest, write_manifest
from unspoken.loading import find_folder
from unspoken.runtime.ensemble import member_folders
from unspoken.text.seen import Hashes, read_seen, text_hashes, write_seen

log = logging.getLogger(__name__)


def ensemble(
    models: Iterable[str | Path],
    texts: Texts,
    labels: Iterable[Any],
    out: str | Path,
    *,
    threads: int | None = None,
    device: str = "cpu",
) -> Selection:
    """Write to `out` the subset of `models` whose mean probabilities score best on these dev texts and labels.

    Rows that any of the models was trained on are left out, as they would favour that model.
    """
    out = Path(out)
    require_free(out)
    given = as_list(models, "models")
    folders = [find_folder(model).resolve() for model in given]
    names = [Path(model).resolve().name for model in given]
    if len(set(names)) < len(names):
        names = [str(model) for model in given]
    model_labels = _common_labels(names, folders, out)

    dev_texts, gold_names = as_labelled(texts, labels)
    gold, hashes = label_indices(gold_names, model_labels), text_hashes(dev_texts)
    rows = np.flatnonzero(~np.isin(hashes, _seen(folders)))
    distinct, groups = np.unique(hashes[rows], return_inverse=True)
    if len(distinct) < FOLDS:
        raise UnspokenError(
            f"Choosing needs at least {FOLDS} different dev texts that no member was trained on, "
            f"but there are {len(distinct)}. Give other dev rows."
        )
    if len(rows) < len(gold):
        log.warning(f"Left out {len(gold) - len(rows):,} of {len(gold):,} dev rows, which a member was trained on.")

    probabilities = np.empty((len(folders), len(rows), len(model_labels)), dtype=np.float32)
    for index, folder in enumerate(folders):
        member = load(folder, threads=threads, device=device)
        columns = label_indices(model_labels, member.labels)
        probabilities[index] = member.predict_proba([dev_texts[row] for row in rows])[:, columns]
    selection = select(names, probabilities, gold[rows], groups)
    _write(out, [folders[index] for index in selection.chosen], model_labels, selection, len(rows))
    return selection


def _common_labels(names: list[str], folders: list[Path], out: Path) -> tuple[str, ...]:
    """The first model's labels, once it is clear that the models can be joined."""
    if len(folders) < 2:
        raise UnspokenError("An ensemble needs at least two models to choose from.")
    first = read_manifest(folders[0]).labels
    for name, folder in zip(names, folders, strict=True):
        if folders.count(folder) > 1:
            raise UnspokenError(f"The model {name} is given more than once.")
        if out.resolve().is_relative_to(folder):
            raise UnspokenError(f"{out} is inside the model {name}. Choose a folder outside it.")
        labels = read_manifest(folder).labels
        if set(map(label_key, labels)) != set(map(label_key, first)):
            raise UnspokenError(
                f"The models must have the same labels, but {names[0]} has {', '.join(first)} "
                f"and {name} has {', '.join(labels)}."
            )
    return first


def _seen(folders: list[Path]) -> Hashes:
    return np.concatenate([read_seen(folder) for folder in folders])


def _write(out: Path, members: list[Path], labels: tuple[str, ...], selection: Selection, rows: int) -> None:
    manifests = [read_manifest(member) for member in members]
    manifest = Manifest(
        kind="ensemble",
        labels=labels,
        text=TextSettings(latin_only=all(each.text.latin_only for each in manifests)),
        recipe={"members": [selection.members[index] for index in selection.chosen]},
        scores={
            "dev_macro_f1": selection.score,
            "cross_validated_macro_f1": selection.cross_validated,
            "dev_rows": rows,
        },
        data=tuple(dict.fromkeys(line for each in manifests for line in each.data)),
    )
    with new_folder(out) as folder:
        for member, copy in zip(members, member_folders(folder, len(members)), strict=True):
            shutil.copytree(member, copy)
        write_manifest(folder, manifest)
        write_card(folder, manifest)
        write_seen(folder, _seen(members))
        (folder / SELECTION_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(selection)) + b"\n")
