import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unspoken import UnspokenError, mask
from unspoken.text.blank import BLANK


@pytest.mark.parametrize(
    ("text", "label", "masked"),
    [
        ("So HAPPY that it's Friday😍", "joy", "So _ that it's Friday😍"),
        ("Unhappy because it rains", "sad", "_ because it rains"),
        ("feeling #sad when you go", "sad", "feeling _ when you go"),
        ("I can't sleep and I'm scared That it shows", "fear", "I can't sleep and I'm _ That it shows"),
        ("Not now. I am angry because he is not here", "anger", "Not now. I am _ because he is not here"),
        ("The crusade left me stunned when it ended", "surprise", "The crusade left me _ when it ended"),
        (
            "@happy I'm\tdisgusted that\r\nhttps://a.example/sad sells it\n",
            "disgust",
            "@USERNAME I'm _ that[NEWLINE]http://url.removed sells it",
        ),
    ],
)
def test_kept(text, label, masked):
    result = mask([text])
    assert (result.texts, result.labels, result.left_out) == ([masked.replace("_", BLANK)], [label], {})


@pytest.mark.parametrize(
    ("reason", "texts"),
    [
        ("empty", [None, "", " \n"]),
        ("has a blank already", [f"{BLANK} and sad that it ended"]),
        ("no emotion word", ["He is trigger-happy when he plays", "the crusad that failed"]),
        ("several emotion words", ["happy that I was sad", "sad that it ended #sad"]),
        ("not followed by that, because or when", ["I am happy", "happy whenever you call", "happy. That is all"]),
        ("negated", ["not happy that", "I wasn’t all that surprised when", "dont be sad because", "un happy when"]),
        ("negated", ["I don't think she is very happy that", "far from happy that", "anything but happy when"]),
    ],
)
def test_left_out(reason, texts):
    result = mask(texts)
    assert (result.texts, result.left_out) == ([], {reason: len(texts)})


def test_duplicates_and_retweets_are_kept_once():
    result = mask(["@a sad that it ended", "@b SAD that  it ended", "RT @c: @a sad that it ended", "sad that it began"])
    assert result.texts == [f"@USERNAME {BLANK} that it ended", f"{BLANK} that it began"]
    assert result.left_out == {"duplicate": 2}


def test_own_words_replace_ours():
    result = mask(["proud that I won", "happy that I ran"], {"pride": ["Proud"]})
    assert (result.labels, result.left_out) == (["pride"], {"no emotion word": 1})


@pytest.mark.parametrize("words", [{}, {"a": "proud"}, {"a": ["fed up"]}, {"": ["x"]}, {"a": ["x"], "b": ["X"]}])
def test_bad_word_list(words):
    with pytest.raises(UnspokenError):
        mask(["text"], words)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from([" sad that ", "not", "\t", "\n", '"']) | st.text(max_size=3)).map("".join)))
def test_every_text_is_counted_and_each_kept_one_is_a_line_with_one_blank(texts):
    result = mask(texts)
    assert len(result.texts) + result.left_out.total() == len(texts)
    for text in result.texts:
        assert text.count(BLANK) == 1
        assert text.splitlines() == text.split("\t") == [text]
