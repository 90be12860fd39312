"""What users are promised of `fast` and `accurate`. The latter's base is downloaded once."""

import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest

import unspoken
from unspoken.core.labels import EMOTIONS
from unspoken.loading import SHIPPED

DULL = "The form has four sections. Section two lists the opening hours. Copies are kept at the front desk. "


@pytest.fixture(scope="module", params=["fast", "accurate"])
def model(request):
    return unspoken.load(request.param)


def labels_of(model, *texts):
    return [answer.label for answer in model.predict(texts)]


def test_labels_and_size(model):
    assert model.labels == [*EMOTIONS, "neutral"]
    assert max(sum(file.stat().st_size for file in folder.iterdir()) for folder in SHIPPED.iterdir()) <= 30e6


def test_behaviour_cases(model, shared):
    cases = list(csv.DictReader((shared / "cases/behaviour.csv").open(encoding="utf-8")))
    texts = [case["text"] for case in cases]
    assert not model.seen(texts).any()
    answers = zip(cases, labels_of(model, *texts), strict=True)
    missed = [case["text"] for case, label in answers if label not in case["acceptable"].split("|")]
    assert missed == []


def test_un_is_joy_only_at_a_blank(model):
    given, *plain = labels_of(
        model, "I get un[#TRIGGERWORD#] when it rains", "I get unhappy when it rains", "not happy"
    )
    assert given == "joy"
    assert "joy" not in plain


@pytest.mark.parametrize("repeats", [2, 10, 60])
def test_one_moving_sentence_decides_a_long_dull_text(model, repeats):
    moving = "My grandmother died this morning before I could say goodbye. "
    dull = DULL * repeats
    assert labels_of(model, dull, dull + moving, moving + dull) == ["neutral", "sad", "sad"]


def test_emoji_carry_meaning(model):
    assert labels_of(model, "Tuesday 🤮", "Tuesday 🥰", "Tuesday 😢") == ["disgust", "joy", "sad"]
    assert labels_of(model, "The update 👎", "The update 👍") == ["anger", "joy"]
    recent = model.predict_proba(["Tuesday 🫶", "Tuesday 🫠", "Tuesday 🫨", "Tuesday"])
    assert len(np.unique(recent, axis=0)) == 4


def test_the_official_test_split_is_known_as_seen(model, shared):
    rows = (shared / "data/iest/test-text-labels.csv").read_bytes().decode().split("\n")[:2000]
    assert model.seen([row.split("\t")[1] for row in rows]).mean() > 0.95  # 1,000 of its rows only calibrate


def test_it_loads_without_torch_or_a_network(model):
    name = "fast" if model.folder.parent == SHIPPED.resolve() else "accurate"
    script = (
        "import json, sys\n"
        "def refuse(event, _):\n"
        "    if event in ('socket.connect', 'socket.getaddrinfo'): raise SystemExit(event)\n"
        "sys.addaudithook(refuse)\n"
        f"import unspoken; unspoken.load({name!r}).predict(['Hello']); print(json.dumps(list(sys.modules)))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=os.environ, check=True)
    assert not {"torch", "transformers", "huggingface_hub"} & set(json.loads(result.stdout))


def test_download_writes_a_folder_that_works_alone(cli, tmp_path):
    assert cli("download", "--out", tmp_path / "copy").exit_code == 0
    copy, original = (
        unspoken.load(name).predict(["The lift fell two floors."]) for name in (tmp_path / "copy", "accurate")
    )
    assert copy == original
    assert "finished model" in cli("download", "--out", tmp_path / "copy").stderr
