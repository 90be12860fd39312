"""The texts that both shipped models are distilled on, and the teachers' answers for them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

import numpy as np
from joblib import Memory

import unspoken
from recipes import derived, sources, teachers
from recipes.gold import gold_rows
from recipes.sources import Row
from unspoken.cli.progress import progress
from unspoken.core.inputs import clean_text
from unspoken.core.labels import NEUTRAL
from unspoken.text.seen import read_seen

TWEETS = {
    "emotion/train": 3257,
    "sentiment/test": 3000,
    "offensive/train": 2500,
    "irony/train": 1500,
    "emoji/test": 1500,
}
SOFTENING = 1.5  # a temperature, which shows more of what the teachers took for second best
SECOND_OPINION = 0.3  # the say of the teacher for tweets, on corpus texts: it learnt from what people really felt
GOLD_SHARE = 0.2  # of the answer for a labelled row
TERMS = [
    sources.IEST_TERMS,
    sources.GOEMOTIONS_TERMS,
    sources.CORPUS_TERMS,
    sources.TWEETEVAL_TERMS,
    "The answers of two teachers, trained on this data from FacebookAI/roberta-large (MIT).",
]


def texts_for(teacher: str, data: Path) -> list[str]:
    tweets, comments, written, _ = gold_rows(data)
    random = Random(1)
    stories = [(text, "") for path in sorted(sources.CORPUS.glob("unlabelled/*.txt")) for text in sources.lines(path)]
    if teacher == "tweets":
        rows = tweets + [(text, "") for text in derived.crossed(tweets, 16_000, random)]
        rows += stories + [row for row in written if row[1] != NEUTRAL]
    else:
        rows = [
            *comments,
            *written,
            *stories,
            *sources.goemotions(data, "train")[:6000],
            *((text, "") for name, count in TWEETS.items() for text in sources.tweets(data, name)[:count]),
            *derived.clauses(tweets)[:4000],
            *derived.reworded(random.sample(written + stories, 12_000), random),
            *derived.with_emoji(written, 1800, random),
            *derived.buried(written, 1200, random),
            *derived.mentions(700, random),
            *derived.negated(450, random),
        ]
    return list(dict.fromkeys(clean_text(text) for text, _ in sources.unmeasured(rows, data)))


def answers(teacher: str, data: Path, runs: Path, threads: int | None = None) -> dict[str, np.ndarray]:
    """Each text's probabilities. They are kept in `runs`, so that none is asked for twice."""
    model, texts = unspoken.load(teachers.trained(teacher, data, runs), threads=threads), texts_for(teacher, data)

    @Memory(runs / "answers", verbose=0).cache
    def ask(_: str, part: list[str]) -> np.ndarray:
        return model.predict_proba(part)

    found = {}
    with progress() as on_progress:
        for start in range(0, len(texts), 2048):
            on_progress("Asking the teacher", start, len(texts))
            part = texts[start : start + 2048]
            found.update(zip(part, ask(teacher, part), strict=True))
    return found


def joined(plain: np.ndarray | None, tweets: np.ndarray | None) -> np.ndarray:
    """One answer from either teacher or both. That for tweets lacks the last label, neutral, and has no say on it."""
    if plain is None:
        return np.append(tweets, 0)
    if tweets is None:
        return plain
    emotions = plain[:-1] ** (1 - SECOND_OPINION) * tweets**SECOND_OPINION
    return np.append(emotions * plain[:-1].sum() / emotions.sum(), plain[-1])


class Teachers(unspoken.Classifier):
    """The two teachers and the gold labels as one classifier, for `distill`.

    It knows only its own `texts`, and those of `told`, whose labels are the whole answer.
    """

    def __init__(self, data: Path, runs: Path, told: Iterable[Row]) -> None:
        self._tweets_folder = teachers.trained("tweets", data, runs)
        super().__init__(teachers.trained("plain", data, runs))
        self._gold = {clean_text(text): label for rows in gold_rows(data)[:3] for text, label in rows}
        self._plain, self._tweets = (answers(teacher, data, runs) for teacher in ("plain", "tweets"))
        self.texts = list(self._plain | self._tweets)
        for text, label in told:
            self._plain[text] = np.where(np.equal(self.labels, label), 0.94, 0.01)

    def predict_proba(self, texts: list[str]) -> np.ndarray:
        rows = np.array([joined(self._plain.get(text), self._tweets.get(text)) for text in texts]) ** (1 / SOFTENING)
        rows /= rows.sum(axis=1, keepdims=True)
        for row, text in zip(rows, texts, strict=True):
            if text in self._gold:
                row += GOLD_SHARE * (np.equal(self.labels, self._gold[text]) - row)
        return rows.astype(np.float32)

    def seen_hashes(self) -> np.ndarray:
        return np.union1d(super().seen_hashes(), read_seen(self._tweets_folder))


def distilled(data: Path, out: Path, *, told: Sequence[Row] = (), repeated: int = 0, **options: object) -> Path:
    """A student of all the texts or, with `told`, of those rows among a number of `repeated` texts."""
    if not out.exists():
        both, dev = Teachers(data, out.parent, told), tuple(zip(*gold_rows(data)[3], strict=True))
        texts = [*dict(told), *Random(2).sample(both.texts, repeated)] if told else both.texts
        with progress() as on_progress:
            unspoken.distill(both, texts, out, dev=dev, data=TERMS, on_progress=on_progress, **options)
    return out


def opaque_emoji(data: Path, count: int) -> list[Row]:
    """Rows for a short last stage, on what the teachers cannot teach."""
    rows = derived.with_emoji(gold_rows(data)[2], count, Random(2), derived.OPAQUE_EMOJI)
    return [(clean_text(text), label) for text, label in sources.unmeasured(rows, data)]
