import shutil

import numpy as np
import pytest

import unspoken
from unspoken import UnspokenError
from unspoken.text.blank import BLANK, has_blank
from unspoken.training.iiidyt.transformer import TransformerEmbedder


@pytest.fixture(scope="module")
def model(tiny_rows, small, tmp_path_factory):
    settings = small | {"epochs": 12, "hidden": 48, "head": [], "pos_dim": 4, "standardize": True}
    folder = tmp_path_factory.mktemp("iiidyt") / "model"
    return unspoken.train(
        *(part[70:] for part in tiny_rows), folder, recipe="iiidyt", settings=settings, dev=dev(tiny_rows)
    )


def dev(rows):
    return rows[0][:70], rows[1][:70]


def test_it_learns_and_reloads_with_its_dev_score(model, tiny_rows):
    score = unspoken.evaluate(model.folder, *dev(tiny_rows)).accuracy
    assert score > 0.9
    assert score == pytest.approx(model.manifest.scores["dev_accuracy"])


def test_batched_equals_alone_and_a_blank_is_never_neutral(model, tiny_rows):
    texts = [*tiny_rows[0][:8], "we " * 2000 + f"{BLANK} gift", "😢"]
    together = model.predict_proba(texts)
    np.testing.assert_allclose(together, np.vstack([model.predict_proba([text]) for text in texts]), atol=1e-5)
    assert (together[:, model.labels.index("neutral")] == 0).tolist() == list(map(has_blank, texts))
    assert model.embed(texts).shape == (10, 2 * 48 + 4)


def test_going_on_keeps_the_weights_of_shared_labels(model, tiny_rows, tmp_path):
    labels = [label.replace("anger", "wrath") for label in tiny_rows[1]]
    more = unspoken.train(tiny_rows[0], labels, tmp_path / "more", init=model.folder, settings={"epochs": 0})
    assert more.manifest.kind == "iiidyt" and "wrath" in more.labels
    np.testing.assert_allclose(more.embed(["a gift"]), model.embed(["a gift"]))
    assert [row.label for row in more.predict(["my gift", "the snake"], only=["joy", "fear"])] == ["joy", "fear"]
    with pytest.raises(UnspokenError, match="keep its hidden, which is 48"):
        unspoken.train(*tiny_rows, tmp_path / "wider", init=model.folder, settings={"hidden": 20})


def test_changed_or_missing_frozen_weights_are_named(tiny_rows, small, vector_file, tmp_path):
    path = shutil.copy(vector_file, tmp_path / "mine.txt")
    unspoken.train(*tiny_rows, tmp_path / "m", recipe="iiidyt", settings=small | {"embedder": f"vectors:{path}"})
    path.write_text("a 1 2\n")
    with pytest.raises(UnspokenError, match=r"mine\.txt have changed"):
        unspoken.load(tmp_path / "m")
    path.unlink()
    with pytest.raises(UnspokenError, match=r"needs the frozen weights.*mine\.txt"):
        unspoken.load(tmp_path / "m")


def test_a_transformer_is_not_run_for_cached_rows_and_prediction_caches_nothing(
    tiny_rows, tiny_base, small, cache, tmp_path, monkeypatch
):
    settings = small | {"embedder": f"transformer:{tiny_base}", "layers": [-1], "mixed_precision": True}
    first = unspoken.train(*tiny_rows, tmp_path / "first", recipe="iiidyt", settings=settings)
    files = sorted(cache.rglob("*"))
    expected = first.predict_proba(["something new", "x" * 9000, "🙂 <mask> " * 300])
    assert np.isfinite(expected).all()

    read, embed = [], TransformerEmbedder.embed
    monkeypatch.setattr(TransformerEmbedder, "embed", lambda self, words: read.extend(words) or embed(self, words))
    unspoken.train(*tiny_rows, tmp_path / "half", recipe="iiidyt", settings=settings | {"train_share": 0.5}, seed=1)
    again = unspoken.train(*tiny_rows, tmp_path / "again", recipe="iiidyt", settings=settings)
    assert not read
    assert sorted(cache.rglob("*")) == files
    for each in (first, again):
        np.testing.assert_allclose(each.predict_proba(["something new"]), expected[:1], atol=1e-6)
    assert len(read) == 1  # open models share their embedder's work


def test_elmo_with_tags_from_the_command_line(cli, shared, tiny_rows, tmp_path):
    rows = tmp_path / "rows.tsv"
    rows.write_text("label\ttext\n" + "".join(f"{label}\t{text}\n" for text, label in zip(*tiny_rows, strict=True)))
    settings = [f"embedder=elmo:{shared / 'data/elmo'}", "hidden=32", "epochs=1", "pos_dim=50"]
    trained = cli("train", rows, "--recipe", "iiidyt", *(f"--set={each}" for each in settings), "--out", tmp_path / "m")
    assert trained.exit_code == 0
    assert "p_joy" in cli("predict", "--text", "a gift", "--model", tmp_path / "m").stdout


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"embedder": "glove"}, "vectors:FILE"),
        ({"embedder": "vectors:nowhere.txt"}, "no file of word vectors"),
        ({"embedder": "transformer:./nowhere"}, "no pretrained model"),
        ({"layers": [1]}, "no layers"),
    ],
)
def test_bad_settings_leave_nothing(tiny_rows, small, tmp_path, settings, message):
    with pytest.raises(UnspokenError, match=message):
        unspoken.train(*tiny_rows, tmp_path / "m", recipe="iiidyt", settings=small | settings)
    assert not list(tmp_path.iterdir())
