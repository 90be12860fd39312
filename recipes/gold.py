"""The labelled rows that the shipped models learn from."""

from pathlib import Path
from random import Random

from recipes import sources
from recipes.sources import Row
from unspoken.core.labels import EMOTIONS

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
