"""The accuracy table of the docs, for the shipped models and two baselines: python -m benchmarks.accuracy"""

import argparse
from pathlib import Path
from random import Random

import numpy as np

import unspoken
from benchmarks.baselines import Chooser, tfidf, zero_shot
from recipes import sources
from recipes.command import measure
from recipes.gold import gold_rows
from recipes.sources import Row

# Neither these wordings nor the second half of these groups are among the rows that recipes/derived.py makes.
MENTIONS = ["My colleague is {}.", "A {} family moved in on Tuesday.", "I spoke to a {} woman.", "They are {}."]
GROUPS = (
    "Muslim Jewish Christian Hindu Mexican Chinese Russian Black white gay transgender disabled "
    "Baptist Jain Kurdish Afghan Venezuelan Ethiopian Romanian Korean Aboriginal asexual intersex dyslexic"
)


def macro_f1(choose: Chooser, rows: list[Row]) -> str:
    texts, gold = map(list, zip(*rows, strict=True))
    return f"{100 * unspoken.evaluate_predictions(choose(texts, sorted(set(gold))), gold).macro_f1:.1f}"


def chooser(model: unspoken.Classifier) -> Chooser:
    return lambda texts, labels: model.predict_columns(texts, only=labels).prediction


def show(name: str, *cells: str) -> None:
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--models", nargs="+", default=["fast", "accurate"])
    parser.add_argument("--sample", type=int, default=150, help="rows of each set for the zero-shot model; 0 skips it")
    arguments = parser.parse_args()
    sets = sources.measuring_sets(arguments.data)
    models = {name: unspoken.load(name) for name in arguments.models}

    show("macro-F1, and calibration error", *(f"{name} ({len(rows):,})" for name, rows in sets.items()))
    for name, model in models.items():
        results = measure(model, arguments.data).values()
        show(name, *(f"{100 * result.macro_f1:.1f}, {result.calibration_error:.3f}" for result in results))
        show(f"{name}: seen rows", *(str(result.seen_rows) for result in results))
    linear = tfidf([row for rows in gold_rows(arguments.data)[:3] for row in rows])
    show("TF-IDF", *(macro_f1(linear, rows) for rows in sets.values()))

    dull = [text for text, label in sets["corpus"] if label == "neutral"]
    mentions = [wording.format(group) for wording in MENTIONS for group in GROUPS.split()]
    show(
        "\n% called", "neutral: ISEAR", "neutral: the corpus's neutral rows", "neutral: mentions", "negative: mentions"
    )
    for name, model in models.items():
        called = [model.predict_columns(texts).prediction for texts in ([t for t, _ in sets["ISEAR"]], dull, mentions)]
        shares = [np.isin(labels, ["neutral"]) for labels in called]
        shares.append(np.isin(called[2], ["anger", "disgust", "fear", "sad"]))
        show(name, *(f"{100 * share.mean():.1f}" for share in shares))

    if arguments.sample:
        samples = [Random(0).sample(rows, arguments.sample) for rows in sets.values()]
        show(f"\nmacro-F1 on {arguments.sample} rows", *sets)
        choosers = {name: chooser(model) for name, model in models.items()} | {"TF-IDF": linear}
        for name, choose in (choosers | {"bart-large-mnli": zero_shot()}).items():
            show(name, *(macro_f1(choose, rows) for rows in samples))


if __name__ == "__main__":
    main()
