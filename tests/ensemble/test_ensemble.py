import json
import shutil

import msgspec
import numpy as np
import pytest

import unspoken
from unspoken.core.manifest import read_manifest, write_manifest
from unspoken.text.seen import text_hashes, write_seen

RUSSIAN = "мне очень грустно"


def variant(model, folder, *, seen=(), **changes):
    shutil.copytree(model, folder)
    write_manifest(folder, msgspec.structs.replace(read_manifest(folder), **changes))
    write_seen(folder, text_hashes(seen))
    return folder


@pytest.fixture
def members(tiny_model, tmp_path):
    """Two models that each swap the names of two labels, so that only their mean can fit `dev`."""
    manifest = read_manifest(tiny_model)
    a, b, c, d, *rest = manifest.labels
    any_script = msgspec.structs.replace(manifest.text, latin_only=False)
    return [
        variant(tiny_model, tmp_path / "one", labels=(b, a, c, d, *rest), seen=["first"], data=("Ours.",)),
        variant(tiny_model, tmp_path / "two", labels=(a, b, d.upper(), c, *rest), seen=["second"], text=any_script),
    ]


def mean_of(members, texts):
    one, two = (unspoken.load(member).predict_proba(texts) for member in members)
    return np.nanmean([one, two[:, [1, 0, 3, 2, 4, 5, 6]]], axis=0)


@pytest.fixture
def dev(members, tiny_rows):
    texts, labels = [*tiny_rows[0][:70], RUSSIAN], read_manifest(members[0]).labels
    return texts, [labels[best] for best in mean_of(members, texts).argmax(axis=1)]


def test_folder_is_the_mean_of_its_members_and_needs_none_of_them(members, dev, tmp_path):
    expected = mean_of(members, dev[0])
    selection = unspoken.ensemble(members, *dev, tmp_path / "out")
    assert (selection.members, selection.chosen, selection.score) == (["one", "two"], [0, 1], 1)

    for member in members:
        shutil.rmtree(member)
    model = unspoken.load((tmp_path / "out").rename(tmp_path / "moved"))
    np.testing.assert_allclose(model.predict_proba(dev[0]), expected, atol=1e-4)
    assert model.seen(["first", "second", "third"]).tolist() == [True, True, False]
    assert "Ours." in (model.folder / "README.md").read_text()


def test_command_reports_the_score_that_evaluate_finds(cli, members, tiny_rows, tmp_path):
    texts, labels = ["", *tiny_rows[0][:40]], ["joy", *tiny_rows[1][:40]]
    dev = tmp_path / "dev.tsv"
    dev.write_text("".join(f"{label}\t{text}\n" for text, label in zip(texts, labels, strict=True)))
    result = cli("ensemble", *members, "--dev", dev, "--out", tmp_path / "out")
    assert result.exit_code == 0

    selection = json.loads((tmp_path / "out/selection.json").read_text())
    assert list(selection) == ["members", "chosen", "score", "cross_validated", "by_size"]
    assert list(selection["by_size"][0]) == ["size", "best", "mean", "worst"]
    assert f"{100 * selection['cross_validated']:.2f}" in result.stdout
    scored = json.loads(cli("evaluate", dev, "--model", tmp_path / "out", "--json").stdout)
    assert selection["score"] == pytest.approx(scored["macro_f1"])


def test_ensemble_can_be_a_member_and_keeps_to_latin_if_all_members_do(members, tiny_model, dev, tmp_path):
    unspoken.ensemble([members[0], variant(tiny_model, tmp_path / "three")], *dev, tmp_path / "inner")
    assert unspoken.load(tmp_path / "inner").predict([RUSSIAN])[0].label == "unsure"
    selection = unspoken.ensemble([tmp_path / "inner", members[1]], *dev, tmp_path / "outer")
    assert unspoken.evaluate(tmp_path / "outer", *dev).macro_f1 == pytest.approx(selection.score)


def test_rows_that_a_member_was_trained_on_do_not_count(members, dev, tmp_path):
    unspoken.ensemble(members, [*dev[0], "first", "Second"], [*dev[1], "joy", "sad"], tmp_path / "out")
    assert read_manifest(tmp_path / "out").scores["dev_rows"] == len(dev[0])
    write_seen(members[1], text_hashes(dev[0]))
    with pytest.raises(unspoken.UnspokenError, match="no member was trained on"):
        unspoken.ensemble(members, *dev, tmp_path / "other")


@pytest.mark.parametrize(
    ("names", "out", "message"),
    [
        (["one"], "out", "at least two"),
        (["one", "two", "two/../one"], "out", "more than once"),
        (["one", "absent"], "out", "no model folder"),
        (["one", "other"], "out", "same labels"),
        (["one", "two"], "two", "already holds"),
        (["one", "two"], "two/out", "inside the model"),
    ],
)
def test_refusals_leave_nothing_behind(members, tiny_rows, tmp_path, names, out, message):
    variant(members[0], tmp_path / "other", labels=tuple("abcdefg"))
    before = set(tmp_path.rglob("*"))
    with pytest.raises(unspoken.UnspokenError, match=message):
        unspoken.ensemble([tmp_path / name for name in names], *tiny_rows, tmp_path / out)
    assert set(tmp_path.rglob("*")) == before
