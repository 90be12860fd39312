"""Rebuild the shipped `accurate` model: python -m recipes.accurate"""

from pathlib import Path
from random import Random

import unspoken
from recipes import derived, sources
from recipes.command import folders, ship
from recipes.sources import Row
from unspoken.cli.progress import progress
from unspoken.core.labels import EMOTIONS

# From: unspoken train test-text-labels.csv --dev dev.tsv. That is one epoch, so dev.tsv chose nothing.
START = Path(__file__).parent / "iest"
SETTINGS = {"epochs": 1, "learning_rate": 5e-4, "max_pieces": 96}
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


def main() -> None:
    data, runs = folders(__doc__)
    tweets, comments, written, dev = gold_rows(data)
    random = Random(0)
    made = [
        *derived.clauses(tweets)[:1200],
        *derived.reworded(written, random)[:3000],
        *derived.with_emoji(written, 600, random),
        *derived.buried(written, 500, random),
        *derived.mentions(300, random),
    ]
    rows = tweets + comments + written + sources.unmeasured(made, data)
    if not (runs / "accurate").exists():
        with progress() as on_progress:
            unspoken.train(
                *zip(*rows, strict=True),
                runs / "accurate",
                dev=tuple(zip(*dev, strict=True)),
                init=START,
                settings=SETTINGS,
                data=[sources.GOEMOTIONS_TERMS, sources.CORPUS_TERMS],
                on_progress=on_progress,
            )
    ship(runs / "accurate", "accurate", ["adapter.safetensors", "spans.safetensors"])


if __name__ == "__main__":
    main()
