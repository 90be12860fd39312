"""Train the part-of-speech tagger that ships in the package: an averaged perceptron with a margin and dropout.

    python recipes/tagger.py TWPOS

It trains on oct27, writes the weights, and scores them on daily547. The settings below were chosen by training on
the first four fifths of oct27 and scoring on the rest.
TWPOS is a folder with oct27.conll and daily547.conll, from release 0.3 of the CMU ARK Twitter part-of-speech data.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from unspoken.text.tagger import TAGS, WEIGHTS_FILE, best_path, features, tag, token_scores

Tweet = tuple[Sequence[str], Sequence[str]]  # tokens and their tags

EPOCHS = 15
MARGIN = 30.0  # by which the right tag has to win in training
DROPOUT = 0.3  # of features, so that a word's shape and context are learnt even where the word itself is enough
STEP = np.array([0.3, 1.0, 0.3], dtype=np.float32)  # of the votes on the previous, own and next tag
PAIR_STEP = 3.0
LEVELS = 40  # on each side of zero; coarse weights compress well


def read_tweets(path: Path) -> list[Tweet]:
    blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
    rows = [[line.split("\t") for line in block.split("\n")] for block in blocks]
    return [([token for token, _ in tweet], [name for _, name in tweet]) for tweet in rows]


def train(tweets: list[Tweet]) -> dict[str, np.ndarray]:
    rows: dict[int, int] = {}
    examples = []
    for tokens, tags in tweets:
        found = [[rows.setdefault(key, len(rows)) for key in features(token)] for token in ("", *tokens, "")]
        owner = np.repeat(np.arange(len(found)), [len(keys) for keys in found])
        examples.append((np.concatenate(found), owner, np.array([TAGS.index(name) for name in tags])))

    # An update counts in the average for the share of training that is still to come.
    weights, mean_weights = np.zeros((2, len(rows), 3, len(TAGS)), dtype=np.float32)
    pairs, mean_pairs = np.zeros((2, len(TAGS), len(TAGS)), dtype=np.float32)
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(examples)) for _ in range(EPOCHS)])
    for step, index in enumerate(order):
        ids, owner, gold = examples[index]
        kept = rng.random(len(ids)) >= DROPOUT
        ids, owner = ids[kept], owner[kept]
        owns = (np.arange(len(gold) + 2)[:, None] == owner).astype(np.float32)
        scores = token_scores(np.tensordot(owns, weights[ids], 1))
        scores[np.arange(len(gold)), gold] -= MARGIN
        guess = np.array(best_path(scores, pairs))
        to_come = 1 - step / len(order)

        error = np.zeros((len(gold) + 4, len(TAGS)), dtype=np.float32)
        for path, sign in ((gold, 1), (guess, -1)):
            error[np.arange(len(gold)) + 2, path] += sign
            np.add.at(pairs, (path[:-1], path[1:]), sign * PAIR_STEP)
            np.add.at(mean_pairs, (path[:-1], path[1:]), sign * PAIR_STEP * to_come)
        update = error[owner[:, None] + np.arange(3)]  # features x 3 x tags
        feature, side, name = np.nonzero(update)
        change = update[feature, side, name] * STEP[side]
        np.add.at(weights, (ids[feature], side, name), change)
        np.add.at(mean_weights, (ids[feature], side, name), change * to_come)

    scale = LEVELS / np.abs(mean_weights).max()
    rounded = np.round(mean_weights * scale).astype(np.int8)
    used = rounded.any(axis=(1, 2))
    keys = np.array(list(rows), dtype=np.uint32)
    return {"features": keys[used], "weights": rounded[used], "pairs": mean_pairs * scale}


def accuracy(tweets: list[Tweet]) -> float:
    return float(np.concatenate([np.array(tag(tokens)) == tags for tokens, tags in tweets]).mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train the part-of-speech tagger that ships in the package.")
    parser.add_argument("twpos", type=Path, help="a folder with oct27.conll and daily547.conll")
    folder = parser.parse_args().twpos
    np.savez_compressed(WEIGHTS_FILE, allow_pickle=False, **train(read_tweets(folder / "oct27.conll")))
    print(f"Accuracy on daily547: {accuracy(read_tweets(folder / 'daily547.conll')):.1%}")
