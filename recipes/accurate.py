"""Rebuild the shipped `accurate` model: python -m recipes.accurate"""

import shutil
from pathlib import Path
from random import Random

import numpy as np
from msgspec.structs import replace
from safetensors.numpy import load_file, save_file

import unspoken
from recipes import derived, sources
from recipes.command import folders, ship
from recipes.sources import Row
from unspoken.cli.progress import progress
from unspoken.core.labels import EMOTIONS
from unspoken.core.manifest import MANIFEST_FILE, read_manifest, write_manifest
from unspoken.runtime.adapter import ADAPTER_FILE
from unspoken.runtime.graph import SPANS_FILE
from unspoken.text.seen import read_seen, write_seen

# From: unspoken train test-text-labels.csv --dev dev.tsv. That is one epoch, so dev.tsv chose nothing.
START = Path(__file__).parent / "iest"
SETTINGS = {"epochs": 1, "learning_rate": 5e-4, "max_pieces": 96}
# Two runs, whose adapters are averaged: one on all the tweets, and one mostly on plain text.
RUNS = {"tweets": {}, "plain": {"learning_rate": 4e-4, "dropout": 0.1}}
# Some of the start undoes the runs' overfitting to tweets. The teacher of `fast` does without, for plain text's sake.
BLENDS = {
    "accurate": {"start": 0.2, "tweets": 0.55, "plain": 0.25},
    "teacher": {"start": 0.0, "tweets": 0.5, "plain": 0.5},
}
# GoEmotions labels that are clearly one of ours, and how many rows to take. Its neutral says only that no emotion is
# spelt out, so few of those are used.
NEAR_EMOTIONS = {
    "annoyance": ("anger", 250),
    "nervousness": ("fear", 80),
    "grief": ("sad", 40),
    "disappointment": ("sad", 120),
    "excitement": ("joy", 100),
    "amusement": ("joy", 80),
    "love": ("joy", 80),
    "admiration": ("joy", 80),
    "gratitude": ("joy", 50),
    "neutral": ("neutral", 300),
}


def gold_rows(data: Path) -> tuple[list[Row], list[Row], list[Row], list[Row]]:
    """Tweets, comments and corpus rows to train on, and a slice of all three to calibrate on."""
    random = Random(0)
    tweets = sources.labelled(data / "iest/test-text-labels.csv")
    reddit = sources.goemotions(data, "train")
    comments = [row for row in reddit if row[1] in EMOTIONS]
    for name, (label, count) in NEAR_EMOTIONS.items():
        comments += [(text, label) for text, given in reddit if given == name][:count]
    tweets, comments, written = (
        random.sample(kept, len(kept))
        for kept in (sources.unmeasured(rows, data) for rows in (tweets, comments, sources.corpus("training")))
    )
    return tweets[1000:], comments[300:], written, tweets[:1000] + comments[:300] + sources.corpus("calibration")


def training_rows(data: Path, run: str) -> list[Row]:
    tweets, comments, written, _ = gold_rows(data)
    random = Random(list(RUNS).index(run))
    plain = run == "plain"
    made = [
        *derived.clauses(tweets[::-1] if plain else tweets)[:1200],
        *derived.reworded(written[::-1] if plain else written, random)[:3000],
        *derived.with_emoji(written, 600, random),
        *derived.buried(written, 500, random),
        *derived.mentions(300, random),
        *derived.negated(350 if plain else 0, random),
    ]
    return tweets[: 6000 if plain else None] + comments + written + sources.unmeasured(made, data)


def train(data: Path, run: str, out: Path, /, **options: object) -> Path:
    if not out.exists():
        with progress() as on_progress:
            rows, dev = zip(*training_rows(data, run), strict=True), zip(*gold_rows(data)[3], strict=True)
            unspoken.train(*rows, out, dev=tuple(dev), on_progress=on_progress, **options)
    return out


def blend(data: Path, runs: Path, name: str) -> Path:
    """Adapters that grew from one start lie close enough together for a weighted mean to be a better one."""
    trained = {}
    for seed, (run, settings) in enumerate(RUNS.items()):
        options = {"settings": SETTINGS | settings, "data": [sources.GOEMOTIONS_TERMS, sources.CORPUS_TERMS]}
        trained[run] = train(data, run, runs / f"accurate-{run}", init=START, seed=seed, **options)
    adapters = {run: load_file(folder / ADAPTER_FILE) for run, folder in trained.items()}
    start, shares = load_file(START / ADAPTER_FILE), BLENDS[name]
    mean = {}
    for key, early in start.items():
        late = np.average([adapters[run][key].astype(np.float32) for run in RUNS], 0, [shares[run] for run in RUNS])
        late[: len(early)] += shares["start"] * (early - late[: len(early)])  # the start has no row for neutral
        mean[key] = late.astype(np.float32)
    parts = runs / f"{name}-mean"
    parts.mkdir(exist_ok=True)
    save_file(mean, parts / ADAPTER_FILE)
    write_seen(parts, *map(read_seen, trained.values()))
    shutil.copyfile(trained["tweets"] / MANIFEST_FILE, parts / MANIFEST_FILE)
    out = train(data, "tweets", runs / name, init=parts, settings={"epochs": 0})  # only exports
    # The start has seen the calibration tweets, so a temperature fitted with it mixed in would be too sure.
    write_manifest(out, replace(read_manifest(out), temperature=read_manifest(parts).temperature))
    return out


def main() -> None:
    data, runs = folders(__doc__)
    ship(blend(data, runs, "accurate"), "accurate", [ADAPTER_FILE, SPANS_FILE], data)


if __name__ == "__main__":
    main()
