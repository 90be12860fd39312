"""A training run from rows to a finished model folder."""

import csv
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import torch

from unspoken.analysis.calibration import fit_temperature
from unspoken.analysis.runs import HISTORY_FILE, Step
from unspoken.core.card import write_card
from unspoken.core.errors import UnspokenError
from unspoken.core.folders import new_folder
from unspoken.core.labels import MAX_LABELS, NEUTRAL, UNSURE, label_key
from unspoken.core.manifest import Manifest, TextSettings, read_manifest, write_manifest
from unspoken.core.progress import OnProgress, unwatched
from unspoken.text.blank import has_blank, ruled_out
from unspoken.text.script import mostly_other_script
from unspoken.text.seen import Hashes, read_seen, text_hashes, write_seen
from unspoken.training.learner import Learner
from unspoken.training.loop import Split, fit
from unspoken.training.recipes import Cloze, Iiidyt, Recipe
from unspoken.training.rows import Rows, stratified_split
from unspoken.training.workspace import workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """All about a run but its rows."""

    out: Path
    recipe: Recipe
    labels: tuple[str, ...]
    seed: int = 0
    init: Path | None = None  # a model folder to go on from
    data: tuple[str, ...] = ()  # for the model card
    on_progress: OnProgress = unwatched

    def __post_init__(self) -> None:
        if not 2 <= len(self.labels) <= MAX_LABELS:
            raise UnspokenError(f"Training needs 2 to {MAX_LABELS:,} different labels, but got {len(self.labels):,}.")
        if UNSURE in map(label_key, self.labels):
            raise UnspokenError(f"'{UNSURE}' cannot be a label, as it stands for no answer. Rename or drop those rows.")
        if not 0 <= self.seed < 2**32:
            raise UnspokenError(f"The seed must be between 0 and {2**32 - 1}.")

    @contextmanager
    def claim(self, *inputs: object) -> Iterator[Path]:
        """The workspace of this run on these inputs."""
        with workspace(self.out, [self.recipe, self.labels, self.seed, str(self.init), *inputs]) as folder:
            yield folder


def content(rows: Rows | None) -> object:
    return rows and [rows.texts, rows.targets.tobytes()]


def train_rows(run: Run, rows: Rows, dev: Rows | None) -> None:
    with run.claim(content(rows), content(dev)) as work:
        train_in(work, run, rows, dev)


def train_in(work: Path, run: Run, rows: Rows, dev: Rows | None, inherited: Sequence[Hashes] = ()) -> None:
    """Train in a claimed workspace. `inherited` are the rows that a teacher has seen."""
    recipe = run.recipe
    train, dev = _split(rows, dev, recipe, run.seed)
    text = _text_settings(rows, run)
    torch.manual_seed(run.seed)
    run.on_progress("Preparing", 0, 1)
    learner = _learner(run, train.texts)

    def split(part: Rows) -> Split:
        never = ruled_out(part.texts, run.labels, text.never_at_blank)
        return Split(learner.inputs(part.texts), torch.from_numpy(part.targets), torch.from_numpy(never))

    outcome = fit(learner.network, split(train), split(dev), recipe, run.seed, work / "checkpoint.pt", run.on_progress)

    if outcome.best["accuracy"] <= np.bincount(dev.targets.argmax(axis=1)).max() / len(dev.texts):
        log.warning("On its dev rows this model is no better than always giving one label. Try more rows or epochs.")

    run.on_progress("Exporting", 0, 1)
    manifest = Manifest(
        kind="cloze",
        labels=run.labels,
        text=text,
        temperature=fit_temperature(outcome.best_dev_logits.numpy(), dev.targets),
        recipe=msgspec.to_builtins(recipe) | {"seed": run.seed},
        scores={f"dev_{name}": value for name, value in outcome.best.items()}
        | {"train_rows": len(train.texts), "dev_rows": len(dev.texts)},
        data=tuple(dict.fromkeys(run.data + (read_manifest(run.init).data if run.init else ()))),
    )
    with new_folder(run.out, inside=work) as folder:
        manifest = learner.export(folder, manifest, dev.texts + train.texts)
        write_manifest(folder, manifest)
        write_card(folder, manifest)
        write_seen(folder, text_hashes(train.texts), *inherited, *([read_seen(run.init)] if run.init else []))
        with (folder / HISTORY_FILE).open("w", newline="") as file:
            writer = csv.DictWriter(file, Step.__struct_fields__)
            writer.writeheader()
            writer.writerows(outcome.history)


def _learner(run: Run, texts: Sequence[str]) -> Learner:
    if isinstance(run.recipe, Cloze):
        from unspoken.training.cloze import ClozeLearner

        return ClozeLearner(run.recipe, run.labels, run.init)
    if isinstance(run.recipe, Iiidyt):
        from unspoken.training.iiidyt.learner import IiidytLearner

        return IiidytLearner(run.recipe, run.labels, texts, run.init, run.on_progress)
    raise TypeError(run.recipe)


def _split(rows: Rows, dev: Rows | None, recipe: Recipe, seed: int) -> tuple[Rows, Rows]:
    if dev is None:
        train, dev = stratified_split(rows, recipe.dev_share, seed)
    else:
        train = rows.without(dev)
        if not train.texts:
            raise UnspokenError("Every training text is also a dev text. Give other dev rows, or none.")
        if shared := len(rows.texts) - len(train.texts):
            log.warning(f"Left out {shared:,} training rows whose text is also a dev row.")
    if recipe.train_share < 1:
        train = stratified_split(train, recipe.train_share, seed)[1]
    return train, dev


def _text_settings(rows: Rows, run: Run) -> TextSettings:
    """What the training rows show: whether the model reads other scripts, and whether a blank can be neutral."""
    at_blank = rows.targets[[has_blank(text) for text in rows.texts]]
    never_neutral = NEUTRAL in run.labels and len(at_blank) and not at_blank[:, run.labels.index(NEUTRAL)].any()
    return TextSettings(
        template=run.recipe.template,
        latin_only=sum(map(mostly_other_script, rows.texts)) < 0.01 * len(rows.texts),
        never_at_blank=(NEUTRAL,) if never_neutral else (),
    )
