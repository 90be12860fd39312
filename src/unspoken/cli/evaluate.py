"""`unspoken evaluate`."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from unspoken import api
from unspoken.analysis.evaluation import Evaluation
from unspoken.classifier import load
from unspoken.cli.console import aligned
from unspoken.cli.file_options import Encoding, File, LabelColumn, LabelsFile, Sheet, TextColumn
from unspoken.cli.options import Device, Only, Threads, split_only
from unspoken.core.errors import UnspokenError


def evaluate(
    file: File,
    labels: LabelsFile = None,
    model: Annotated[
        str | None, typer.Option("--model", "-m", help="'fast' (default), 'accurate' or a folder.")
    ] = None,
    predictions: Annotated[Path | None, typer.Option(metavar="FILE", help="Score these instead of a model.")] = None,
    only: Only = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with scores from 0 to 1.")] = False,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Score a model, or a file of predictions, against gold labels."""
    from unspoken.tables.read import read_answered, read_labelled
    from unspoken.tables.source import Source

    if predictions and (model or only):
        raise UnspokenError("--model and --only do not apply to --predictions, whose labels are already chosen.")
    source = Source(file, text_column, label_column, labels, sheet, encoding)
    if predictions:
        result = api.evaluate_predictions(*read_answered(source, predictions))
    else:
        texts, gold = read_labelled(source)
        result = api.evaluate(load(model or "fast", threads=threads, device=device), texts, gold, only=split_only(only))
    print(msgspec.json.format(msgspec.json.encode(result)).decode() if as_json else _as_text(result))


def _as_text(result: Evaluation) -> str:
    names = result.labels
    scores = result.per_label.values()
    right, wrong = sum(score.tp for score in scores), sum(score.fp for score in scores)
    averages = _percents(result.macro_precision, result.macro_recall, result.macro_f1)
    table: list[list[object]] = [
        ["label", "TP", "FP", "FN", "P", "R", "F"],
        *(
            [name, s.tp, s.fp, s.fn, *_percents(s.precision, s.recall, s.f1)]
            for name, s in zip(names, scores, strict=True)
        ),
        ["micro average", right, wrong, wrong, *_percents(*[result.accuracy] * 3)],
        ["macro average", "", "", "", *averages],
    ]
    confusion: list[list[object]] = [["gold \\ predicted", *names]]
    confusion += [[name, *row] for name, row in zip(names, result.confusion, strict=True)]
    ending = [_summary(result)]
    if result.seen_rows:
        ending.insert(0, f"The model was trained on {result.seen_rows:,} of these rows, so this score is too high.")
    if result.unseen:
        ending.append(f"Without them: {_summary(result.unseen)}")
    return "\n\n".join([aligned(table), aligned(confusion), "\n".join(ending)])


def _summary(result: Evaluation) -> str:
    f1, low, high, accuracy = _percents(result.macro_f1, *result.macro_f1_interval, result.accuracy)
    error = "" if result.calibration_error is None else f", calibration error {result.calibration_error:.3f}"
    return f"macro-F1 {f1} (95% interval {low} to {high}), accuracy {accuracy}{error}, on {result.rows:,} rows"


def _percents(*shares: float) -> list[str]:
    return [f"{100 * share:.1f}" for share in shares]
