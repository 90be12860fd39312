"""Rebuild the shipped `fast` model by distilling the runs behind `accurate`: python -m recipes.fast"""

from pathlib import Path
from random import Random

import unspoken
from recipes import derived, sources
from recipes.accurate import blend, gold_rows
from recipes.command import folders, ship
from unspoken.cli.progress import progress

SETTINGS = {"epochs": 3, "learning_rate": 3e-4, "max_pieces": 96}
TWEETS = {
    "emotion/train": 3257,
    "sentiment/test": 4000,
    "offensive/train": 3000,
    "irony/train": 1500,
    "emoji/test": 2000,
}


def texts_and_dev(data: Path) -> tuple[list[str], list[sources.Row]]:
    tweets, comments, written, dev = gold_rows(data)
    random = Random(1)
    stories = [(text, "") for path in sorted(sources.CORPUS.glob("unlabelled/*.txt")) for text in sources.lines(path)]
    rows = [
        *tweets,
        *comments,
        *written,
        *stories,
        *sources.goemotions(data, "train")[:9000],
        *((text, "") for name, count in TWEETS.items() for text in sources.tweets(data, name)[:count]),
        *((text, "") for text in derived.crossed(tweets, 22_000, random)),
        *derived.clauses(tweets)[:6000],
        *derived.reworded(written + stories, random),
        *derived.with_emoji(written, 1800, random),
        *derived.buried(written, 1500, random),
        *derived.mentions(700, random),
        *derived.negated(450, random),
    ]
    return [text for text, _ in sources.unmeasured(rows, data)], dev


def main() -> None:
    data, runs = folders(__doc__)
    if not (runs / "fast").exists():
        teacher = blend(data, runs, "teacher")
        texts, dev = texts_and_dev(data)
        with progress() as on_progress:
            unspoken.distill(
                teacher,
                texts,
                runs / "fast",
                dev=tuple(zip(*dev, strict=True)),
                settings=SETTINGS,
                data=[sources.IEST_TERMS, sources.GOEMOTIONS_TERMS, sources.CORPUS_TERMS, sources.TWEETEVAL_TERMS],
                on_progress=on_progress,
            )
    ship(runs / "fast", "fast", ["float.onnx", "integer.onnx", "weights.bin", "tokenizer.json"], data)


if __name__ == "__main__":
    main()
