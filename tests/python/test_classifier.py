import json
import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from importlib.resources import files

import numpy as np
import pandas as pd
import polars as pl
import pytest

import unspoken
from unspoken import Prediction, UnspokenError

TEXTS = ["there was a snake", None, "my gift today", " ", "there was a snake"]


@pytest.fixture(scope="module")
def model(tiny_model):
    return unspoken.load(tiny_model, threads=1)


@pytest.mark.parametrize(
    "make",
    [
        tuple,
        iter,
        lambda texts: np.array(texts, dtype=object),
        lambda texts: pd.Series(texts, index=[9, 3, 3, 1, 0]),
        lambda texts: pd.Series(texts, dtype="string"),
        lambda texts: pd.Series(texts, dtype="category"),
        pl.Series,
        lambda texts: pl.Series(texts, dtype=pl.Categorical),
    ],
)
def test_every_kind_of_column_gives_the_same_answers(model, make):
    answers = model.predict(make(TEXTS))
    assert answers == model.predict(TEXTS)
    assert [answer.label for answer in answers] == ["fear", None, "joy", None, "fear"]
    assert answers[1] == Prediction(None, None, {})


def test_arrays_keep_a_row_for_every_text(model):
    probabilities, vectors = model.predict_proba(TEXTS), model.embed(pl.Series(TEXTS))
    assert dict(zip(model.labels, probabilities[0].tolist(), strict=True)) == model.predict(TEXTS)[0].probabilities
    assert (probabilities.shape, vectors.shape) == ((5, 7), (5, 32))
    for array in (probabilities, vectors):
        assert np.isnan(array).all(axis=1).tolist() == [False, True, False, True, False]
        assert np.array_equal(array[0], array[4]) and not np.allclose(array[0], array[2])
    assert (model.predict([]), model.predict_proba([]).shape, model.embed([]).shape) == ([], (0, 7), (0, 32))


@pytest.mark.parametrize("texts", ["a snake", [3], pd.DataFrame({"text": ["a"]}), pl.DataFrame({"text": ["a"]})])
def test_what_is_no_column_of_texts_is_refused(model, texts):
    with pytest.raises(UnspokenError):
        model.predict(texts)


def test_a_frame_is_of_the_callers_kind(model):
    names = ["prediction", "confidence", *(f"p_{label}" for label in model.labels)]
    indexed = model.predict_frame(pd.Series(TEXTS, index=[9, 3, 3, 1, 0]))
    assert (list(indexed.columns), list(indexed.index)) == (names, [9, 3, 3, 1, 0])
    assert indexed.isna().all(axis=1).tolist() == [False, True, False, True, False]
    np.testing.assert_array_equal(indexed[names[2:]], model.predict_proba(TEXTS))
    frame = model.predict_frame(pl.Series(TEXTS), only=["fear", "joy"], min_confidence=0.5)
    assert frame.columns == names and frame["prediction"].to_list() == ["fear", None, "joy", None, "fear"]
    assert frame["p_sad"].to_list() == [0, None, 0, None, 0]
    assert model.predict_frame([]).schema == frame.schema


def test_threads_and_worker_processes_give_the_same_answers(model, tiny_rows):
    parts = [tiny_rows[0][start::8] for start in range(8)]
    expected = [model.predict(part) for part in parts]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(model.predict, parts * 3)) == expected * 3
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert list(processes.map(model.predict, parts[:2])) == expected[:2]


@pytest.mark.parametrize("name", ["fsat", "someone/some-model", "models/missing"])
def test_a_mistyped_path_is_an_error_and_never_a_download(name, monkeypatch):
    monkeypatch.setattr("socket.socket", None)
    monkeypatch.setattr("socket.getaddrinfo", None)
    with pytest.raises(UnspokenError, match=f"no model folder at {name}"):
        unspoken.load(name)


@pytest.mark.parametrize("share", [None, 0, 0.5], ids=["missing", "empty", "cut"])
def test_a_damaged_folder_gets_one_line_or_the_right_answers(model, tmp_path, capfd, share):
    refused = set()
    for file in model.folder.iterdir():
        folder = shutil.copytree(model.folder, tmp_path / file.name)
        (folder / file.name).unlink()
        if share is not None:
            (folder / file.name).write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
        try:
            damaged = unspoken.load(folder, threads=1)
            np.testing.assert_allclose(damaged.predict_proba(TEXTS), model.predict_proba(TEXTS), atol=0.05)
            damaged.seen(TEXTS)
        except UnspokenError as error:
            assert str(folder) in str(error) and "\n" not in str(error)
            refused.add(file.name)
    assert {"manifest.json", "tokenizer.json"} <= refused
    assert capfd.readouterr().err == ""


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format_version": 99, "kind": "unheard of"}))
    with pytest.raises(UnspokenError, match=r"format version 99.*Upgrade"):
        unspoken.load(tmp_path)


def test_the_package_is_marked_as_typed():
    assert files("unspoken").joinpath("py.typed").is_file()
