import random
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from unspoken.analysis import estimates
from unspoken.analysis.artefacts import find_artefacts, scores_without
from unspoken.analysis.features import find_features, without
from unspoken.analysis.groups import by_period, by_value, fitting_period
from unspoken.analysis.projection import MAX_POINTS, project
from unspoken.analysis.removal import frequent_targets, removal_effects
from unspoken.analysis.rows import Answers, Rows, positions, with_no_answer
from unspoken.analysis.typical import typical_tokens
from unspoken.core.labels import order_labels
from unspoken.tables.read import read_labelled
from unspoken.tables.source import Source
from unspoken.text.blank import BLANK
from unspoken.text.tokens import paper_tokens


def rows_of(texts, gold, predicted=None):
    labels = with_no_answer(order_labels(gold))
    answers = Answers("model", positions(predicted or gold, labels), np.ones(len(texts), np.float32), None)
    return Rows(texts, np.arange(len(texts)), labels, positions(gold, labels), [answers])


def noise(count, labels=("a", "b", "c")):
    chance = random.Random(0)
    words = [f"w{number}" for number in range(300)]
    texts = [" ".join([*chance.choices(words, k=4), BLANK, *chance.choices(words, k=4)]) for _ in range(count)]
    return texts, chance.choices(labels, k=count)


def found_in(texts, gold):
    rows = rows_of(texts, gold)
    return [(a.name, rows.labels[a.label], len(a.rows), a.hits) for a in find_artefacts(rows, find_features(texts))]


@pytest.mark.parametrize("pattern", [f"{BLANK}ness", f"quite {BLANK}", f"dis{BLANK}", "zebra"])
def test_a_planted_artefact_is_found_once(pattern):
    texts, gold = noise(1500)
    for row in range(60):
        planted = pattern if BLANK in pattern else f"{BLANK} w1 w2 {pattern}"
        texts[row], gold[row] = texts[row].replace(BLANK, planted.upper() if row % 2 else planted), "b"
    gold[0] = "a"
    if BLANK not in pattern:
        texts = [text.replace(BLANK, "") for text in texts]
    assert found_in(texts, gold) == [(pattern, "b", 60, 59)]


def test_noise_a_majority_label_and_a_retweet_are_no_artefacts():
    texts, gold = noise(1500)
    assert found_in(texts + ["buy cheap shoes"] * 80, gold + ["a"] * 80) == []
    assert found_in(*noise(1500, "aaaaaaaaaaaaaaaaaaab")) == []


def test_the_score_without_some_rows_is_that_of_the_others():
    rows = rows_of(list("wxyz"), list("aabb"), list("aaba"))
    assert scores_without(rows, np.array([0, 1])) == pytest.approx((0.5, 2 / 3))
    assert scores_without(rows, np.arange(4)) == (None, None)


def test_the_papers_counts_and_its_artefact(shared):
    texts, gold = read_labelled(Source(shared / "data/iest/test-text-labels.csv"))
    features = find_features(texts)
    assert features.holds("emoji").sum() == pytest.approx(4805, rel=0.01)
    assert features.holds("hashtag").sum() == pytest.approx(3216, rel=0.01)
    # The paper's count is that of tweets with a hashtag before their last token.
    tagged = [text for text in texts if "#" in text.replace(BLANK, "")]
    inner = sum(any(re.fullmatch(r"#\w+", token) for token in paper_tokens(text)[:-1]) for text in tagged)
    assert inner == pytest.approx(2122, rel=0.01)
    first = find_artefacts(rows_of(texts, gold), features)[0]
    assert first.name == f"un{BLANK}"
    assert len(first.rows) == pytest.approx(1116, rel=0.025)


def test_removal_takes_whole_tokens_in_any_spelling():
    assert without("so❤️good ❤ #Win #winner 👩‍❤️‍👩", {"❤", "#win"}) == "so good #winner 👩‍❤️‍👩"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["😡", "❤️", "#tag", " ", "a", BLANK, "\n", "İ", "\ufe0f", "."])).map("".join))
def test_no_emoji_is_left_after_removal(text):
    target = frequent_targets(find_features([text]), "emoji")[0]
    assert not find_features([without(text, target.tokens)]).holds("emoji").any()


def test_an_emoji_that_decides_is_told_from_one_that_does_not():
    texts = [f"text {n} 😡" for n in range(30)] + [f"hate {n} 🙂" for n in range(20)] + ["plain"]
    rows = rows_of(texts, ["anger"] * 50 + ["joy"])
    targets = frequent_targets(find_features(texts), "emoji")
    _, decisive, idle = removal_effects(
        rows, targets, lambda texts: np.array([0 if "😡" in text or "hate" in text else 1 for text in texts])
    )
    assert [(target.name, len(target.rows)) for target in targets] == [(None, 50), ("😡", 30), ("🙂", 20)]
    assert (decisive.accuracy, decisive.change.value) == (0, -1) and decisive.p < 0.001
    assert idle.change.low < 0 == idle.change.value < idle.change.high and idle.p == 1


def test_intervals_and_tests_agree_with_scipy():
    wilson = binomtest(7, 20).proportion_ci(method="wilson")
    assert estimates.share(7, 20) == pytest.approx((0.35, wilson.low, wilson.high))
    assert estimates.f1(6, 1, 3).value == pytest.approx(0.75)
    before, after = np.arange(100) < 50, (np.arange(100) >= 3) & (np.arange(100) < 62)
    change, p = estimates.paired_change(before, after)
    assert (change.value, p) == pytest.approx((0.09, binomtest(3, 15).pvalue))
    assert estimates.holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_the_paired_bootstrap_sees_a_small_steady_gain():
    gold = np.arange(1000) % 2
    worse, better = (np.where(np.arange(1000) < wrong, 1 - gold, gold) for wrong in (400, 380))
    change = estimates.paired_f1_change(gold, worse, better, 2)
    assert 0 < change.low < change.value == pytest.approx(0.02) and change.high < 0.035


def test_points_are_sampled_and_a_cluster_is_measured():
    texts = [str(number) for number in range(5000)]

    def embed(texts):
        vectors = np.random.default_rng(0).normal(size=(len(texts), 8))
        return vectors + 20 * np.array([[text.endswith("7")] for text in texts])

    projection = project(rows_of(texts, ["a"] * 5000), embed)
    assert projection.points.shape == (MAX_POINTS, 3)
    assert projection.togetherness(projection.rows % 10 == 7) > 0.99
    assert projection.togetherness(projection.rows % 10 == 3) < 0.2


def test_typical_tokens_leave_out_what_all_labels_share():
    texts = ["the Cake 🎉 #party"] * 10 + ["the rain"] * 10
    found = typical_tokens(find_features(texts), np.repeat([0, 1], 10))
    assert {(each.name, each.kind) for each in found[0]} == {("cake", "word"), ("🎉", "emoji"), ("#party", "hashtag")}
    assert [each.name for each in found[1]] == ["rain"]


def test_groups_lose_no_row():
    groups = by_value(["Kettle", "kettle ", "Kettle", "", *map(str, range(500))])
    assert groups.names[:2] == ["Kettle", "(empty)"] and groups.names[-1] == "(302 more)"
    assert groups.counts(np.zeros(504, dtype=int), 1)[[0, 1, -1], 0].tolist() == [3, 1, 302]


def test_weeks_start_on_monday_and_the_period_fits_the_rows():
    weeks = by_period(np.array(["2026-03-01T23", "2026-03-02", "NaT", "2026-03-08"], dtype="datetime64[s]"), "week")
    assert (weeks.names, weeks.index.tolist()) == (["2026-02-23", "2026-03-02"], [0, 1, -1, 1])
    hours = np.datetime64("2026-01-01T00:00:00") + np.arange(24 * 365) * np.timedelta64(1, "h")
    assert [fitting_period(hours[:end]) for end in (10, 200, None)] == ["hour", "day", "week"]
