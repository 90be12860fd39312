import json
import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import unspoken
from unspoken.analysis import explanation
from unspoken.text.tokens import tokenize


@pytest.fixture(scope="module")
def model(tiny_model):
    return unspoken.load(tiny_model, threads=1)


def test_the_word_that_fixes_the_label_weighs_most(model):
    found = model.explain("there was a snake again today")
    assert found.label == "fear"
    assert (found.strongest()[0].text, found.strongest()[0].strength) == ("snake", 1)


def test_a_weight_is_the_fall_in_probability_and_neighbours_do_not_join(model):
    found = model.explain("my,gift today")
    whole, *rest = model.predict(["my,gift today", ",gift today", "my gift today", "my, today", "my,gift"])
    assert (found.label, found.confidence, found.probabilities) == (whole.label, whole.confidence, whole.probabilities)
    falls = [whole.confidence - each.probabilities[whole.label] for each in rest]
    assert [token.weight for token in found.tokens] == pytest.approx(falls, abs=1e-5)


def test_another_label_can_be_explained(model):
    found = model.explain("there was a snake again today", label=" JOY ")
    assert (found.label, found.confidence) == ("joy", found.probabilities["joy"])
    assert found.tokens[3].weight < 0
    with pytest.raises(unspoken.UnspokenError, match="ruled out"):
        model.explain("a snake", label="joy", only=["fear", "sad"])


def test_a_lone_token_is_measured_against_chance(model):
    found = model.explain("snake", only=["fear", "joy"])
    assert found.tokens[0].weight == pytest.approx(found.confidence - 0.5)


@pytest.mark.parametrize(("text", "label"), [(None, None), (" ", None), ("это очень страшно", "unsure")])
def test_a_text_without_an_answer_has_no_tokens(model, text, label):
    found = model.explain(text)
    assert (found.label, found.confidence, found.tokens) == (label, None, [])
    assert found.text in found._repr_html_()


def test_a_list_is_refused(model):
    with pytest.raises(unspoken.UnspokenError, match="one text"):
        model.explain(["a snake"])


@pytest.mark.parametrize("repeats", [1, 40])
def test_cost_is_bounded_and_blanks_stay(model, monkeypatch, repeats):
    monkeypatch.setattr(explanation, "MAX_SCORED_CHARACTERS", 10_000)
    text, calls = " ".join(["un[#TRIGGERWORD#] at the funeral [#targetword#]"] * repeats), []

    def predict(texts):
        calls.append(texts)
        return model.predict_columns(texts)

    found = explanation.explain(text, predict, None, 7)
    assert len(calls) == 2 and sum(map(len, calls[1])) <= 10_000
    assert all(copy.count("[#") == 2 * repeats for copy in calls[1])
    assert all((token.weight is None) == token.text.startswith("[#") for token in found.tokens)
    assert (found.run_length > 1) == (repeats > 1)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text(max_size=4) | st.sampled_from([" snake ", "[#TRIGGERWORD#]", "😡", "\n"])).map("".join))
def test_any_text_is_covered_by_its_tokens(model, text):
    found = model.explain(text)
    assert "".join(stretch for stretch, _ in found.stretches()) == found.text == text.strip()
    assert found.confidence is None or [token.text for token in found.tokens] == tokenize(found.text)
    assert all(-1 <= token.strength <= 1 for token in found.tokens)


def test_a_notebook_gets_text_as_text(model):
    page = model.explain('<img src=x onerror="a()"> a snake </div> for $5 or $6')._repr_html_()
    assert set(re.findall(r"</?(\w+)", page)) == {"div", "b", "small", "span"}
    assert page.count("<span>$</span>") == 2
    assert re.search(r'rgba\(240,130,30,[^"]*">snake<', page)


def test_the_command_prints_a_line_of_json_for_each_row(cli, tiny_model, model, tmp_path):
    (tmp_path / "in.csv").write_text("id,text\n1,a snake today\n2,\n3,my gift\n")
    result = cli("explain", tmp_path / "in.csv", "--model", tiny_model, "--json")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["label"] for line in lines] == [each.label for each in model.predict(["a snake today", "", "my gift"])]
    assert lines[0]["tokens"][1]["weight"] == model.explain("a snake today").tokens[1].weight


def test_the_terminal_gets_colours_but_none_of_the_users(cli, tiny_model, monkeypatch):
    arguments = "explain", "--text", "[red]a snake\x1b]0;x\x07", "--model", tiny_model
    piped = cli(*arguments).stdout
    assert "\x1b" not in piped and "[red]a snake" in piped and re.search(r"snake [+-]0\.\d\d", piped)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    shown = cli(*arguments).stdout
    assert "48;5;" in shown and re.sub(r"\x1b\[[\d;]*m", "", shown) == piped


def test_a_text_given_as_a_file_gets_a_hint(cli, tiny_model):
    result = cli("explain", "a snake today", "--model", tiny_model)
    assert result.exit_code == 1 and "--text" in result.stderr
