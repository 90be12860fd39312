"""Training, distilling and evaluating on data in memory. The commands are thin layers over these."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unspoken.analysis.evaluation import Evaluation, score
from unspoken.classifier import Classifier, Texts, load
from unspoken.core.choice import require_gold_allowed
from unspoken.core.errors import UnspokenError, needs_extra
from unspoken.core.inputs import as_labelled, as_labels, as_texts
from unspoken.core.labels import MAX_LABELS, label_indices, order_labels
from unspoken.core.manifest import read_manifest
from unspoken.core.progress import OnProgress, unwatched
from unspoken.loading import find_folder
from unspoken.runtime.adapter import ADAPTER_FILE

if TYPE_CHECKING:
    from unspoken.training.recipes import Recipe

Labelled = tuple[Texts, Iterable[Any]]


def train(
    texts: Texts,
    labels: Iterable[Any],
    out: str | Path,
    *,
    dev: Labelled | None = None,
    recipe: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    init: str | Path | None = None,
    data: Sequence[str] = (),
    on_progress: OnProgress = unwatched,
) -> Classifier:
    """Train a model into the folder `out`, and open it. The same call resumes a run that was stopped.

    `recipe` is a name or a TOML file: by default `cloze`, or that of `init`, a model to go on from.
    `data` says, for the model card, where the rows came from and on what terms.
    """
    start = find_folder(init) if init else None
    resolved = _recipe(recipe, settings, start)
    texts, gold = as_labelled(texts, labels)
    with needs_extra("train"):
        from unspoken.training.rows import gold_rows
        from unspoken.training.run import Run, train_rows

        run = Run(Path(out), resolved, order_labels(gold), seed, start, tuple(data), on_progress)
        train_rows(run, gold_rows(texts, gold, run.labels), dev and gold_rows(*dev, run.labels))
    return load(Path(out))


def distill(
    teacher: str | Path | Classifier,
    texts: Texts,
    out: str | Path,
    *,
    dev: Labelled | None = None,
    recipe: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    init: str | Path | None = None,
    data: Sequence[str] = (),
    on_progress: OnProgress = unwatched,
) -> Classifier:
    """Train a small model on a teacher's probabilities for unlabelled texts. Otherwise as `train`.

    Without `dev`, the checkpoint is chosen by its agreement with the teacher on texts kept back.
    """
    start = find_folder(init) if init else None
    resolved = _recipe(recipe or (None if start else "student"), settings, start)
    with needs_extra("train"):
        from unspoken.training.distillation import distill_texts
        from unspoken.training.rows import gold_rows
        from unspoken.training.run import Run

        teacher = teacher if isinstance(teacher, Classifier) else load(teacher)
        sources = (*data, *(f"Through its teacher: {line}" for line in teacher.manifest.data if line not in data))
        run = Run(Path(out), resolved, tuple(teacher.labels), seed, start, sources, on_progress)
        dev_rows = dev and gold_rows(*dev, run.labels)
        distill_texts(run, teacher.predict_proba, teacher.manifest, teacher.seen_hashes(), as_texts(texts), dev_rows)
    return load(Path(out))


def evaluate(
    model: str | Path | Classifier, texts: Texts, labels: Iterable[Any], *, only: Sequence[str] | None = None
) -> Evaluation:
    """Score a model on labelled texts. A gold label that the model lacks, or that `only` leaves out, is an error."""
    classifier = model if isinstance(model, Classifier) else load(model)
    texts, gold = as_labelled(texts, labels)
    label_indices(gold, classifier.labels)
    if only is not None:
        require_gold_allowed(gold, only, classifier.labels)
    answers = classifier.predict_columns(texts, only=only)
    return score(gold, answers.prediction, answers.confidence, classifier.seen(texts))


def evaluate_predictions(predictions: Iterable[Any], labels: Iterable[Any]) -> Evaluation:
    """Score predicted labels, from any system, against gold ones."""
    predicted, gold = as_labels(predictions), as_labels(labels)
    if len(predicted) != len(gold) or not gold:
        raise UnspokenError(f"There are {len(predicted):,} predictions for {len(gold):,} gold labels.")
    if "" in gold:
        raise UnspokenError(f"Row {gold.index('') + 1} has no gold label.")
    if len({*predicted, *gold}) > MAX_LABELS:
        raise UnspokenError(f"There are over {MAX_LABELS:,} different labels. Are these the right columns?")
    return score(gold, predicted)


def _recipe(recipe: str | Path | None, settings: Mapping[str, Any] | None, start: Path | None) -> "Recipe":
    from unspoken.training.recipes import load_recipe, network_settings

    if start is None:
        return load_recipe(recipe or "cloze", settings)
    manifest = read_manifest(start)
    if manifest.kind == "ensemble" or (manifest.kind == "cloze" and not (start / ADAPTER_FILE).exists()):
        raise UnspokenError(f"{start} keeps no weights to go on from. Use 'accurate' or a model that you trained.")
    earlier = network_settings(manifest)
    return load_recipe(recipe or earlier["kind"], {**({} if recipe else earlier), **(settings or {})})
