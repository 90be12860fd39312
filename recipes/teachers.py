"""Two roberta-large models, too slow to ship, from which both shipped models learn."""

from pathlib import Path
from random import Random

import unspoken
from recipes import derived, sources
from recipes.gold import gold_rows
from recipes.sources import Row
from unspoken.cli.progress import progress
from unspoken.text.blank import has_blank

SETTINGS = {"base": "FacebookAI/roberta-large", "epochs": 1, "learning_rate": 4e-4, "max_pieces": 96}


def plain_rows(data: Path) -> list[Row]:
    tweets, comments, written, _ = gold_rows(data)
    random = Random(0)
    made = [
        *derived.clauses(tweets[::-1])[:2500],
        *derived.reworded(written[-4000:], random),
        *derived.with_emoji(written, 500, random),
        *derived.buried(written, 300, random),
        *derived.mentions(200, random),
        *derived.negated(300, random),
    ]
    return tweets[:3000] + comments + written[:-2000] + sources.unmeasured(made, data)


def trained(name: str, data: Path, runs: Path) -> Path:
    """The teacher for "tweets" with a blank, or for "plain" text."""
    if not (out := runs / f"teacher-{name}").exists():
        tweets, _, _, dev = gold_rows(data)
        settings = SETTINGS | {"frozen_layers": 8}
        if name == "tweets":
            rows, dev = tweets, [row for row in dev if has_blank(row[0])]
        else:
            rows, settings = plain_rows(data), settings | {"blank_layers": 4}
        with progress() as on_progress:
            dev = tuple(zip(*dev, strict=True))
            unspoken.train(*zip(*rows, strict=True), out, dev=dev, settings=settings, on_progress=on_progress)
    return out
