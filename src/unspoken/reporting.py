"""From a file and some models to a report: the reading and predicting that the page itself knows nothing of."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from unspoken.analysis.evaluation import NO_PREDICTION
from unspoken.analysis.groups import Groups, Period, by_period, by_value, fitting_period
from unspoken.analysis.rows import NO_GOLD, Answers, Rows, positions, with_no_answer
from unspoken.analysis.runs import Step, read_history, read_selection, read_study
from unspoken.analysis.stored import stored_answers, stored_labels
from unspoken.analysis.subsets import Selection
from unspoken.classifier import Classifier, load
from unspoken.core.choice import require_gold_allowed
from unspoken.core.errors import UnspokenError, needs_extra
from unspoken.core.folders import reading
from unspoken.core.inputs import as_texts
from unspoken.core.labels import MAX_LABELS, label_key, order_labels
from unspoken.core.progress import OnProgress, unwatched
from unspoken.core.records import Predictions
from unspoken.loading import SHIPPED_NAMES
from unspoken.runtime.ensemble import member_folders
from unspoken.tables.columns import named_column
from unspoken.tables.dates import DateOrder, read_dates
from unspoken.tables.output import new_file, require_writable
from unspoken.tables.read import Contents, read_contents
from unspoken.tables.source import Source

log = logging.getLogger(__name__)
Model = str | Path | Classifier
_BATCH_ROWS = 2048


def write_report(
    file: str | Path | Source,
    out: str | Path,
    *,
    models: Model | Sequence[Model] = (),
    by: str | None = None,
    time: str | None = None,
    period: Period | None = None,
    date_order: DateOrder | None = None,
    study: str | Path | None = None,
    only: Sequence[str] | None = None,
    min_confidence: float = 0.0,
    unlabelled: bool = False,
    threads: int | None = None,
    device: str = "cpu",
    on_progress: OnProgress = unwatched,
) -> None:
    """Write one self-contained page. With no `models`, it uses the file's own predictions, or else `fast`."""
    with needs_extra("report"):
        from unspoken.report.outline import Material, sections
        from unspoken.report.page import render
    source = file if isinstance(file, Source) else Source(file)
    if str(out) != "-" and Path(out).suffix.lower() not in (".html", ".htm"):
        raise UnspokenError(f"A report is a web page, so its name must end in .html, unlike {out}.")
    if time is None and (period or date_order):
        raise UnspokenError("--period and --date-order need --time COLUMN.")
    require_writable(out, source.files)
    results = None if study is None else read_study(Path(study))
    contents = read_contents(source)
    texts = as_texts(contents.texts)
    if not any(texts):
        raise UnspokenError(f"{source} has no texts.")
    with_text = [row for row, text in enumerate(texts) if text]
    groups = None if by is None else (by, by_value(_cells(contents, by, "--by", with_text)))
    periods = None if time is None else _periods(source, contents, time, with_text, period, date_order)

    given: list[Model] = [models] if isinstance(models, Model) else list(models)
    stored = None if given else contents.predictions
    given = given or ([] if stored else ["fast"])
    classifiers = _open(given, threads, device)
    known = stored_labels(stored, str(source)) if stored else [x for each in classifiers.values() for x in each.labels]
    gold, notes = (None, []) if unlabelled else _gold(source, contents, known, stored, only)
    labels = with_no_answer(order_labels([*known, *filter(None, gold or ())]))

    def predict(name: str, texts: Sequence[str]) -> Answers:
        parts = []
        for start in range(0, len(texts), _BATCH_ROWS):
            on_progress("Predicting", start, len(texts))
            batch = texts[start : start + _BATCH_ROWS]
            parts.append(classifiers[name].predict_columns(batch, only=only, min_confidence=min_confidence))
        predicted = positions([label for part in parts for label in part.prediction], labels)
        return Answers(name, predicted, np.concatenate([part.confidence for part in parts]), None)

    if stored:
        answers = [stored_answers(stored, labels, only, min_confidence)]
    else:
        answers = [replace(predict(name, texts), seen=each.seen(texts)) for name, each in classifiers.items()]
    gold_positions = positions(gold or [""] * len(texts), labels)
    gold_positions[gold_positions == labels.index(NO_PREDICTION)] = NO_GOLD
    first = classifiers.get(answers[0].name)
    own = [name for name, model in zip(classifiers, given, strict=True) if model not in SHIPPED_NAMES]
    histories, selections = _records({name: classifiers[name].folder for name in own})
    material = Material(
        rows=Rows(texts, np.array(contents.numbers), labels, gold_positions, answers),
        by=groups,
        time=periods,
        predict=(lambda texts: predict(answers[0].name, texts).predicted) if first else None,
        embed=first.embed if first and first.can_embed else None,
        histories=histories,
        selections=selections,
        study=results,
    )
    facts = [
        f"{len(texts):,} row{'s' * (len(texts) > 1)}",
        "Predictions from the file" if stored else f"Model{'s' * (len(answers) > 1)}: {', '.join(classifiers)}",
        *([f"Only {', '.join(only)}"] if only else []),
        *([f"Unsure below {min_confidence:.0%} confidence"] if min_confidence else []),
    ]
    for note in notes:
        log.warning(note)
    page = render(Path(str(source)).name, facts, notes, sections(material, on_progress), labels)
    with new_file(out, source.files) as written:
        written.write(page.encode(errors="replace"))


def _cells(contents: Contents, name: str, flag: str, rows: list[int]) -> list[str]:
    column = contents.columns[named_column(contents.table, name, flag)]
    return [column[row] for row in rows]


def _periods(
    source: Source, contents: Contents, name: str, rows: list[int], period: Period | None, order: DateOrder | None
) -> tuple[str, Groups, Period]:
    numbers = [contents.numbers[row] for row in rows]
    times = read_dates(_cells(contents, name, "--time", rows), numbers, f"{source}, column {name!r}", order)
    period = period or fitting_period(times)
    return name, by_period(times, period), period


def _open(models: Sequence[Model], threads: int | None, device: str) -> dict[str, Classifier]:
    """Each under the shortest name that tells them apart, so that a page shows no more of a path than it must."""
    opened = [each if isinstance(each, Classifier) else load(each, threads=threads, device=device) for each in models]
    if len({each.folder for each in opened}) < len(opened):
        raise UnspokenError("The same model is given more than once.")
    paths = [
        (str(given),) if given in SHIPPED_NAMES else each.folder.parts
        for given, each in zip(models, opened, strict=True)
    ]
    depth = next(depth for depth in count(1) if len({path[-depth:] for path in paths}) == len(paths))
    return {"/".join(path[-depth:]): each for path, each in zip(paths, opened, strict=True)}


def _gold(
    source: Source, contents: Contents, known: list[str], stored: Predictions | None, only: Sequence[str] | None
) -> tuple[list[str] | None, list[str]]:
    """The gold labels, "" where a row has none, and notes on what is not scored."""
    names = [name for name in contents.labels or () if name]
    if contents.labels is None or not names:
        return None, []
    keys = set(map(label_key, known))
    strange = [name for name in names if label_key(name) not in keys]
    named = source.label_column is not None or source.labels_file is not None
    if not named and 2 * len(strange) > len(names):  # such as a column of product categories
        return None, [
            f"The column that holds {strange[0][:40]!r} is not taken for gold labels, as they are not the model's."
        ]
    if strange and (stored is None or stored.labels or len(set(strange)) > MAX_LABELS):
        raise UnspokenError(
            f"{source} has the gold label {strange[0][:40]!r}, which is not among the model's: "
            f"{', '.join(order_labels(known))}. Drop those rows, or give --unlabelled."
        )
    if only is not None:
        require_gold_allowed(names, only, order_labels(known))
    missing = sum(bool(text.strip()) and not label for text, label in zip(contents.texts, contents.labels, strict=True))
    return contents.labels, [f"The scores leave out the texts that have no gold label: {missing:,}."] if missing else []


def _records(folders: dict[str, Path]) -> tuple[dict[str, list[Step]], dict[str, Selection]]:
    """The training history of each model or member, and each ensemble's selection."""
    histories: dict[str, list[Step]] = {}
    selections = {}
    for name, folder in folders.items():
        with reading(folder):
            parts = {name: folder}
            if selection := read_selection(folder):
                selections[name] = selection
                members = [f"{name}/{selection.members[member]}" for member in selection.chosen]
                parts = dict(zip(members, member_folders(folder, len(members)), strict=True))
            histories |= {part: history for part, place in parts.items() if (history := read_history(place))}
    return histories, selections
