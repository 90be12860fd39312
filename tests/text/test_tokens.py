import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unspoken.text.blank import BLANK
from unspoken.text.tokens import is_emoji, is_hashtag, paper_tokens, token_spans, tokenize

WHOLE = [BLANK, "[#TARGETWORD#]", "[NEWLINE]", "@USERNAME", "http://url.removed", "👩🏽‍🚀", "#️⃣", "3️⃣", "ℹ️", "🏴󠁧󠁢󠁳󠁣󠁴󠁿"]
PARTS = [*"aDé3_:;()[]<>-.,'*#@&/\\ \n\x1c\u200d\ufe0f\u0301", "http://", "www.", ".com", "🇬", *WHOLE]
tweets = st.lists(st.sampled_from(PARTS), max_size=12).map("".join)
quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)


@pytest.mark.parametrize(
    "marked",
    [
        "I'm| |so| |tired|...| |can’t|!?",
        "un|[#TRIGGERWORD#]| |#|[#TRIGGERWORD#]|:|[NEWLINE]|@USERNAME|'s| |see|http://url.removed|.",
        "(|https://a.example/b?c=1&d=2|)|,| |www.example.de/x|.| |example.com| |a.b@example.de|!",
        "sad|:(| |:-)))| |;P| |>:(| |(:| |D:| |<3| |</3| |-_-| |^.^| |:/| |xD",
        "(|really|)|:| |Re|:|Please| |3:30pm| |1/2| |5%| |£|1,000.50|.",
        "@a_b|:| |#one|#two| |me|@|home| |&amp;| |R&B| |f**k| |*|sigh|*| |-->",
        "U.S.| |a.m.| |Dr.| |w/| |end|.|Next| |'|quoted|'| |well|--|no",
        "go|1️⃣|2️⃣| |#tag|😂|😂| |https://a.example/b|😡| |🇺🇸|🇬🇧|🇫",
        "cafe\u0301| |नमस्ते| |__TRIGGERWORD__",
    ],
)
def test_tokens_end_at_the_bars(marked):
    assert tokenize(marked.replace("|", "")) == marked.replace("|", " ").split()


def test_known_faults(shared):
    for line in (shared / "cases/tokens.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        assert tokenize(case["text"]) == case["tokens"]


def test_every_emoji_stays_whole(shared):
    lines = (shared / "data/emoji/emoji-test.txt").read_text(encoding="utf-8").splitlines()
    codes = [line.partition(";")[0].split() for line in lines if line and not line.startswith("#")]
    assert len(codes) > 5000
    for emoji in ("".join(chr(int(code, 16)) for code in sequence) for sequence in codes):
        assert tokenize(f"a{emoji}b {emoji}") == ["a", emoji, "b", emoji]
        assert is_emoji(emoji)


def test_future_emoji_stay_whole():
    unassigned = "\U0001fc00\U0001f3fd\u200d\U0001fc01\ufe0f"
    assert tokenize(f"new{unassigned}{unassigned}") == ["new", unassigned, unassigned]


@quick
@given(tweets | st.text())
def test_no_character_is_lost(text):
    tokens = tokenize(text)
    assert "".join(tokens) == "".join(text.split())
    assert all(tokens)
    assert [text[start:end] for start, end in token_spans(text)] == tokens


@quick
@given(tweets, st.sampled_from(WHOLE[:5]), tweets)
def test_placeholders_stay_whole_whatever_they_touch(before, placeholder, after):
    assert (len(before), len(before + placeholder)) in token_spans(before + placeholder + after)


@pytest.mark.parametrize("unit", ["._.", "a", "1", "(", "*", "a.", "🇺"])
def test_runs_that_stall_other_tokenizers(unit):
    text = "(" + unit * 10_000
    assert "".join(tokenize(text)) == text


def test_kinds_of_token():
    tokens = ["😂", "#️⃣", "#", "1", ":)", "#café", "#2017goals", "#1", BLANK, "😂😂", ""]
    assert [token for token in tokens if is_emoji(token)] == ["😂", "#️⃣"]
    assert [token for token in tokens if is_hashtag(token)] == ["#café", "#2017goals"]


@pytest.mark.parametrize(
    "text", [f"@USERNAME Un{BLANK}😭[NEWLINE]http://url.removed", "@ann_1 Un[#TARGETWORD#]😭\r\nhttps://a.example/b"]
)
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "__USERNAME__ Un __TRIGGERWORD__ 😭 __NEWLINE__ __URL__"),
        ({"short_placeholders": True}, "_UN_ Un _TW_ 😭 _NL_ _URL_"),
        ({"remove_emoji": True}, "__USERNAME__ Un __TRIGGERWORD__ __NEWLINE__ __URL__"),
        ({"remove_blank": True}, "__USERNAME__ Un 😭 __NEWLINE__ __URL__"),
    ],
)
def test_paper_tokens(text, options, expected):
    assert paper_tokens(text, **options) == expected.split()
