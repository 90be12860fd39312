import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unspoken.text.tagger import TAGS, best_path, tag
from unspoken.text.tokens import paper_tokens, tokenize

recipe = runpy.run_path(str(Path(__file__).parents[2] / "recipes/tagger.py"))


def test_plain_tweet():
    assert tag(tokenize("lol I’m watching the game with my friends :)")) == list("!LVDNPDNE")


@pytest.mark.parametrize("split", [tokenize, paper_tokens, lambda text: paper_tokens(text, short_placeholders=True)])
def test_placeholders_and_emoji(split):
    assert tag(split("@USERNAME the [#TARGETWORD#] 🇺🇸 1️⃣ [NEWLINE] http://url.removed")) == list("@DAEE,U")


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(st.text(), max_size=5))
def test_every_token_gets_a_tag(tokens):
    tags = tag(tokens)
    assert len(tags) == len(tokens)
    assert set(tags) <= set(TAGS)


def test_best_path_is_the_best_of_all_paths():
    rng = np.random.default_rng(0)
    scores, pairs = rng.normal(size=(4, 3)), 2 * rng.normal(size=(3, 3))
    best = max(np.ndindex(3, 3, 3, 3), key=lambda path: scores[range(4), path].sum() + pairs[path[:-1], path[1:]].sum())
    assert best_path(scores, pairs) == list(best)


def test_accuracy_on_daily547(shared):
    assert recipe["accuracy"](recipe["read_tweets"](shared / "data/twpos/daily547.conll")) >= 0.87
