from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import f1_score

from unspoken.analysis.subsets import FOLDS, MAX_EXHAUSTIVE, select


def noisy_members(skills, rows=200, labels=3):
    rng = np.random.default_rng(0)
    gold = rng.integers(labels, size=rows)
    powers = np.exp(rng.normal(size=(len(skills), rows, labels)) + np.multiply.outer(skills, np.eye(labels)[gold]))
    return (powers / powers.sum(axis=2, keepdims=True)).astype(np.float32), gold


def choose(probabilities, gold):
    return select([str(index) for index in range(len(probabilities))], probabilities, gold, np.arange(len(gold)))


def test_agrees_with_trying_one_subset_at_a_time():
    probabilities, gold = noisy_members([0.6, 0.5, 0.2, 0.1])
    subsets = [subset for size in range(1, 5) for subset in combinations(range(4), size)]
    predicted = {subset: probabilities[list(subset)].mean(axis=0).argmax(axis=1) for subset in subsets}

    def scores(rows):
        return {subset: f1_score(gold[rows], predicted[subset][rows], average="macro") for subset in subsets}

    held_out = np.empty_like(gold)
    for fold in range(FOLDS):
        inside = np.arange(len(gold)) % FOLDS == fold
        held_out[inside] = predicted[max(subsets, key=scores(~inside).get)][inside]
    overall = scores(slice(None))

    selection = choose(probabilities, gold)
    assert tuple(selection.chosen) == max(subsets, key=overall.get)
    assert selection.score == pytest.approx(max(overall.values()))
    assert selection.cross_validated == pytest.approx(f1_score(gold, held_out, average="macro"))
    for size, row in enumerate(selection.by_size, 1):
        found = [score for subset, score in overall.items() if len(subset) == size]
        assert (row.size, row.best, row.mean, row.worst) == pytest.approx(
            (size, max(found), np.mean(found), min(found))
        )


@pytest.mark.parametrize("members", [9, 20])
def test_cross_validation_is_not_fooled_by_members_that_guess(members):
    selection = choose(*noisy_members([0] * members, rows=300))
    assert selection.cross_validated < selection.score - 0.02


def test_greedy_search_finds_the_good_members():
    selection = choose(*noisy_members([-1] * MAX_EXHAUSTIVE + [1, 1, 1]))
    assert selection.chosen == [MAX_EXHAUSTIVE, MAX_EXHAUSTIVE + 1, MAX_EXHAUSTIVE + 2]
    assert [row.size for row in selection.by_size] == list(range(1, MAX_EXHAUSTIVE + 4))


def test_smallest_subset_wins_a_tie():
    probabilities, gold = noisy_members([1])
    assert choose(probabilities.repeat(3, axis=0), gold).chosen == [0]


def test_row_without_an_answer_is_an_error_unless_another_member_has_one():
    gold = np.arange(20) % 2
    probabilities = np.eye(2, dtype=np.float32)[[gold, gold]]
    probabilities[0, :10] = probabilities[1, 10:] = np.nan
    selection = choose(probabilities, gold)
    assert [row.best for row in selection.by_size] == pytest.approx([2 / 3, 1])
