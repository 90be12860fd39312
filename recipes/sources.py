"""The public data and our corpus, as (text, label) rows. What is measured on is kept apart here."""

import csv
from collections.abc import Iterable
from pathlib import Path

from unspoken.core.labels import EMOTIONS, label_key
from unspoken.tables.read import read_labelled
from unspoken.tables.source import Source
from unspoken.text.seen import text_hashes

Row = tuple[str, str]

CORPUS = Path(__file__).parents[1] / "corpus"
# A tenth of the topics, whose rows are never trained or distilled on, and two more for calibration.
MEASURING_TOPICS = {"children", "deliveries", "farming", "gardening", "night-time", "sport"}
CALIBRATION_TOPICS = {"hotels", "siblings"}

IEST_TERMS = (
    "The official test split of IEST 2018 (Klinger, De Clercq, Mohammad and Balahur; openly published, no licence "
    "seen). A score on that split therefore means nothing."
)
GOEMOTIONS_TERMS = "The training split of GoEmotions (Demszky et al. 2020; CC BY 4.0)."
CORPUS_TERMS = "The unspoken corpus: written by a language model, and model-labelled (MIT)."
TWEETEVAL_TERMS = (
    "Texts of TweetEval, without their labels (Barbieri et al. 2020 and each task's authors; the tasks' and "
    "Twitter's terms apply)."
)


def labelled(path: Path) -> list[Row]:
    return list(zip(*read_labelled(Source(path)), strict=True))


def lines(path: Path) -> list[str]:
    return path.read_bytes().decode().removesuffix("\n").split("\n")


def corpus(part: str) -> list[Row]:
    """The rows of the "training", "calibration" or "measuring" topics."""
    part_of = dict.fromkeys(MEASURING_TOPICS, "measuring") | dict.fromkeys(CALIBRATION_TOPICS, "calibration")
    rows = [row for path in sorted(CORPUS.glob("*.csv")) for row in csv.DictReader(lines(path))]
    return [(row["text"], row["label"]) for row in rows if part_of.get(row["topic"], "training") == part]


def goemotions(data: Path, split: str) -> list[Row]:
    """A row with several emotions has them joined by commas."""
    names = [label_key(name) for name in lines(data / "goemotions/emotions.txt")]
    rows = csv.reader(lines(data / f"goemotions/{split}.tsv"), delimiter="\t")
    return [(text, ",".join(names[int(number)] for number in numbers.split(","))) for text, numbers, _ in rows]


def tweets(data: Path, name: str) -> list[str]:
    return [line.replace("\\n", " ").strip() for line in lines(data / f"tweeteval/{name}_text.txt")]


def measuring_sets(data: Path) -> dict[str, list[Row]]:
    names = {"0": "anger", "1": "joy", "3": "sad"}
    tweet_labels = lines(data / "tweeteval/emotion/val_labels.txt")
    return {
        "IEST": labelled(data / "iest/dev.tsv"),
        "ISEAR": labelled(data / "isear/five-dev.csv"),
        "enISEAR": labelled(data / "enisear/five-dev.csv"),
        "TweetEval": [
            (text, names[label])
            for text, label in zip(tweets(data, "emotion/val"), tweet_labels, strict=True)
            if label in names
        ],
        "GoEmotions": [row for row in goemotions(data, "dev") if row[1] in EMOTIONS],
        "corpus": corpus("measuring"),
    }


def unmeasured(rows: Iterable[Row], data: Path) -> list[Row]:
    """The rows whose text is in no set that we measure on."""
    measured = [row for rows in measuring_sets(data).values() for row in rows] + goemotions(data, "dev")
    cases = [row["text"] for row in csv.DictReader(lines(data.parent / "cases/behaviour.csv"))]
    taken = set(text_hashes([*(text for text, _ in measured), *tweets(data, "emotion/val"), *cases]).tolist())
    rows = list(rows)
    return [row for row, key in zip(rows, text_hashes(t for t, _ in rows).tolist(), strict=True) if key not in taken]
