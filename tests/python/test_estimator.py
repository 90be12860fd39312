import pickle
import tempfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline

import unspoken
from unspoken import UnspokenError
from unspoken.estimator import EmotionClassifier

TEXTS = ["there was a snake", "my gift today", "the wedding again"]


def test_a_ready_model_scores_as_evaluate_does(tiny_model, tiny_rows):
    scores = cross_val_score(EmotionClassifier(tiny_model), *tiny_rows, cv=2, error_score="raise")
    assert scores.mean() == pytest.approx(unspoken.evaluate(tiny_model, *tiny_rows).accuracy)


def test_it_takes_a_column_of_a_table_in_a_pipeline(tiny_model):
    table = pd.DataFrame({"id": [1, 2, 3], "text": TEXTS})
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["text"])), EmotionClassifier(tiny_model))
    assert pipeline.fit(table, ["fear", "joy", "joy"]).predict(table).tolist() == ["fear", "joy", "joy"]


@pytest.mark.parametrize(
    ("gold", "names"),
    [
        (["Fear", "JOY", "JOY"], None),
        (pd.Series(["fear", "joy", "joy"], dtype="category", index=[5, 4, 3]), None),
        (pl.Series(["fear", "joy", "joy"]), None),
        (np.array([1, 0, 0], dtype=np.int8), ["joy", "fear"]),
        (pd.Series([10, 2, 2], dtype="Int64"), {10: "fear", 2: "joy"}),
        ([1.0, 0.0, 0.0], ["joy", "fear"]),
        ([False, True, True], {True: "joy", False: "fear"}),
    ],
)
def test_predictions_are_the_callers_own_classes(tiny_model, gold, names):
    estimator = EmotionClassifier(tiny_model, label_names=names).fit(TEXTS, gold)
    assert estimator.predict(TEXTS).tolist() == list(gold)
    assert estimator.score(TEXTS, gold) == 1


def test_columns_follow_the_classes_and_an_empty_text_gets_their_shares(tiny_model):
    estimator = EmotionClassifier(tiny_model).fit(TEXTS, ["sad", "neutral", "neutral"])
    probabilities = estimator.predict_proba(["the meeting today", None])
    assert estimator.classes_.tolist() == ["neutral", "sad"] and probabilities[0, 0] > 0.5
    np.testing.assert_allclose(probabilities[1], [2 / 3, 1 / 3])


def test_cross_val_predict_gets_probabilities_through_label_names(tiny_model, tiny_rows):
    names = sorted(set(tiny_rows[1]))
    estimator = EmotionClassifier(tiny_model, label_names=names)
    probabilities = cross_val_predict(estimator, *tiny_rows, cv=2, method="predict_proba")
    expected = [each.label for each in unspoken.load(tiny_model).predict(tiny_rows[0])]
    assert [names[best] for best in probabilities.argmax(axis=1)] == expected


@pytest.mark.parametrize(
    ("settings", "gold", "message"),
    [
        ({}, [0, 1, 1], "label_names"),
        ({"label_names": ["joy"]}, [0, 1, 1], "no name for the class 1"),
        ({}, ["joy", "Joy", "sad"], "spellings"),
        ({}, ["joy", None, "sad"], "Text 2 has no label"),
        ({}, ["joy", "sad"], "3 texts but 2 labels"),
        ({}, ["joy"] * 3, "two classes"),
        ({"recipe": "cloze"}, ["joy", "sad", "sad"], "train=True"),
    ],
)
def test_what_cannot_be_fitted_is_refused(tiny_model, settings, gold, message):
    estimator = EmotionClassifier(tiny_model, **settings)
    with pytest.raises(UnspokenError, match=message):
        estimator.fit(TEXTS, gold)
    with pytest.raises(NotFittedError):
        estimator.predict(TEXTS)


def test_a_trained_model_lives_in_the_estimator_alone(tiny_model, tiny_settings, tiny_rows, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    texts, gold = tiny_rows[0], np.array([{"fear": 10, "joy": 2}.get(label, 5) for label in tiny_rows[1]])
    estimator = clone(EmotionClassifier(train=True, settings=tiny_settings)).fit(texts[:210], gold[:210])
    assert estimator.score(texts[210:], gold[210:]) > 0.9
    copy = pickle.loads(pickle.dumps(estimator))
    np.testing.assert_array_equal(copy.predict_proba(texts), estimator.predict_proba(texts))
    assert not list(tmp_path.iterdir())
    with pytest.raises(NotFittedError):
        clone(estimator).predict(texts)
    copy.save("kept")
    assert [int(each.label) for each in unspoken.load("kept").predict(TEXTS)] == estimator.predict(TEXTS).tolist()
