"""Running a study: every variant and seed once, and a table of the results."""

import csv
import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

import msgspec

from unspoken.analysis.runs import STUDY_FILE, VariantScores
from unspoken.api import Labelled
from unspoken.classifier import Texts
from unspoken.core.errors import UnspokenError, needs_extra
from unspoken.core.inputs import as_labelled
from unspoken.core.labels import order_labels
from unspoken.core.manifest import Base, read_manifest
from unspoken.core.progress import OnProgress, unwatched

if TYPE_CHECKING:
    from unspoken.training.study import Variant

TABLE_FILE = "results.csv"
_LOCKS = ".locks"


class Result(VariantScores, frozen=True):
    """One variant's dev scores, from 0 to 1, and its model folders inside the study's folder: one of each per seed."""

    folders: list[str]


def ablate(
    study: str | Path,
    texts: Texts,
    labels: Iterable[Any],
    out: str | Path,
    *,
    dev: Labelled | None = None,
    settings: Mapping[str, Any] | None = None,
    data: Sequence[str] = (),
    on_progress: OnProgress = unwatched,
) -> list[Result]:
    """Train each run of a study that `out` does not hold yet. The first result is the base's.

    `settings` change the base. Several processes may run the same study into the same folder, and share the work.
    """
    from unspoken.training.sharing import claim_missing
    from unspoken.training.study import read_study

    out = Path(out)
    variants = read_study(Path(study), settings or {})
    if out.exists() and not (out / "runs" / _LOCKS).is_dir() and (not out.is_dir() or any(out.iterdir())):
        raise UnspokenError(f"{out} already exists and is not a study's folder. Choose another one.")
    texts, gold = as_labelled(texts, labels)
    order = order_labels(gold)
    with needs_extra("train"):
        from unspoken.training.rows import gold_rows
        from unspoken.training.run import Run, content, train_rows

        rows, dev_rows = gold_rows(texts, gold, order), gold_rows(*dev, order) if dev else None
        folders = _folders(out / "runs", variants, [order, content(rows), content(dev_rows)])
        runs: dict[Path, tuple[Variant, int]] = {}
        for variant in variants:
            for seed, folder in zip(variant.seeds, folders[variant.name], strict=True):
                runs.setdefault(folder, (variant, seed))
        (out / "runs" / _LOCKS).mkdir(parents=True, exist_ok=True)
        for folder in claim_missing(runs):
            _write_results(out, variants, folders)
            variant, seed = runs[folder]
            title = f"Run {list(runs).index(folder) + 1} of {len(runs)} ({variant.name}, seed {seed})"

            def report(stage: str, done: int, total: int, title: str = title) -> None:
                on_progress(f"{title}: {stage.lower()}", done, total)

            try:
                train_rows(Run(folder, variant.recipe, order, seed, None, tuple(data), report), rows, dev_rows)
            except UnspokenError as error:
                raise UnspokenError(f"{title}: {error}") from error
    return _write_results(out, variants, folders)


def results_table(results: Sequence[Result]) -> list[list[str]]:
    """A header, then for each variant the mean, standard deviation and difference from the base, in points."""
    measures = ("macro_f1", "accuracy")
    table = [["variant", "seeds", *(measure + part for measure in measures for part in ("", "_sd", "_difference"))]]
    for result in results:
        table.append([result.name, str(len(result.folders))])
        for measure in measures:
            scores, base = ([100 * score for score in getattr(each, measure)] for each in (result, results[0]))
            spread = f"{stdev(scores):.2f}" if len(scores) > 1 else ""
            table[-1] += [f"{fmean(scores):.2f}", spread, f"{fmean(scores) - fmean(base):.2f}"]
    return table


def _folders(runs: Path, variants: Sequence["Variant"], rows: object) -> dict[str, list[Path]]:
    """Each variant's model folders. A digest of all that a result depends on finds them; the name is for people."""
    from unspoken.training.iiidyt.embedder import open_embedder
    from unspoken.training.recipes import Iiidyt

    revision = cache(lambda name: open_embedder(Base(name)).base.revision)  # and missing weights show before any run
    rows_digest = sha256(msgspec.msgpack.encode(rows)).digest()
    homes = {home.name.rpartition("-")[2]: home for home in sorted(runs.glob("*-*"))}
    folders = {}
    for variant in variants:
        weights = revision(variant.recipe.embedder) if isinstance(variant.recipe, Iiidyt) else None
        digest = sha256(msgspec.msgpack.encode([variant.recipe, weights, rows_digest])).hexdigest()[:12]
        name = re.sub(r"[^\w.]+", "-", variant.name, flags=re.ASCII).strip("-")[:60]
        home = homes.setdefault(digest, runs / f"{name}-{digest}")
        folders[variant.name] = [home / f"seed-{seed}" for seed in variant.seeds]
    return folders


def _write_results(out: Path, variants: Sequence["Variant"], folders: Mapping[str, list[Path]]) -> list[Result]:
    """Describe the runs that have finished, once there is one of the base to compare them with."""
    results = []
    for variant in variants:
        if done := [folder for folder in folders[variant.name] if folder.exists()]:
            scores = [read_manifest(folder).scores for folder in done]
            macro_f1, accuracy = ([each[name] for each in scores] for name in ("dev_macro_f1", "dev_accuracy"))
            places = [folder.relative_to(out).as_posix() for folder in done]
            results.append(Result(variant.name, variant.settings, variant.grid, macro_f1, accuracy, places))
    if not results or results[0].name != variants[0].name:
        for name in (STUDY_FILE, TABLE_FILE):  # they would be of other settings, whose runs are still there
            (out / name).unlink(missing_ok=True)
        return []
    table = io.StringIO()
    csv.writer(table).writerows(results_table(results))
    summary = msgspec.json.format(msgspec.json.encode({"base": results[0].name, "variants": results}))
    for name, content in ((STUDY_FILE, summary + b"\n"), (TABLE_FILE, table.getvalue().encode())):
        draft = out / f".{name}.{os.getpid()}.draft"
        draft.write_bytes(content)
        draft.replace(out / name)
    return results
