import signal
import subprocess
import sys

import numpy as np
import pytest

import unspoken
from unspoken import UnspokenError
from unspoken.core.labels import order_labels
from unspoken.training import loop
from unspoken.training.recipes import load_recipe, parse_settings
from unspoken.training.rows import gold_rows, stratified_split
from unspoken.training.schedule import learning_rate, shuffled_batches


def stop_at(stage, step):
    def on_progress(now, done, _):
        if (now, done) == (stage, step):
            raise KeyboardInterrupt

    return on_progress


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_resumed_run_equals_an_unbroken_one(tiny_settings, tiny_rows, tmp_path, monkeypatch):
    settings = tiny_settings | {"epochs": 2, "dropout": 0.1}
    unspoken.train(*tiny_rows, tmp_path / "unbroken", settings=settings)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    for stop in [("Training", 5), ("Training", 16), ("Training", 23), ("Exporting", 0)]:
        with pytest.raises(KeyboardInterrupt):
            unspoken.train(*tiny_rows, tmp_path / "broken", settings=settings, on_progress=stop_at(*stop))
        assert not (tmp_path / "broken").exists()
    with pytest.raises(UnspokenError, match="other data or settings"):
        unspoken.train(*tiny_rows, tmp_path / "broken", settings=settings, seed=1)
    unspoken.train(*tiny_rows, tmp_path / "broken", settings=settings, on_progress=stop_at("Training", 0))
    assert contents(tmp_path / "broken") == contents(tmp_path / "unbroken")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "unbroken"]


def test_the_command_resumes_after_a_kill(cli, tiny_settings, tiny_rows, tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in zip(*tiny_rows, strict=True)))
    command = [
        "train",
        rows,
        "--out",
        tmp_path / "model",
        "--set",
        f"base={tiny_settings['base']}",
        "--set",
        "epochs=6",
    ]
    process = subprocess.Popen([sys.executable, "-m", "unspoken", *command])
    while process.poll() is None and not (tmp_path / "model.unfinished/checkpoint.pt").exists():
        pass
    process.kill()
    assert process.wait() == -signal.SIGKILL
    assert cli(*command).exit_code == 0
    steps = [line.split(",")[0] for line in (tmp_path / "model/history.csv").read_text().splitlines()[1:]]
    assert steps == [str(step) for step in range(1, 49)]


def test_nothing_that_is_there_is_overwritten(tiny_model, tiny_settings, tiny_rows, tmp_path):
    for name in ("mine", "other.unfinished"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "notes.txt").write_text("keep")
    refusals = {tiny_model: "finished model", tmp_path / "mine": "not an empty folder", tmp_path / "other": "not ours"}
    for out, message in refusals.items():
        with pytest.raises(UnspokenError, match=message):
            unspoken.train(*tiny_rows, out, settings=tiny_settings)
    assert [path.read_text() for path in tmp_path.glob("*/*")] == ["keep", "keep"]


@pytest.mark.parametrize(
    ("labels", "settings", "message"),
    [
        ("aaaa", {}, "2 to 1,000 different labels"),
        ("abcd", {}, "too few rows"),
        ("aab", {}, "4 texts but 3 labels"),
        (["a", "a", None, "b"], {}, "Text 3 has no label"),
        (["a", "a", "Unsure", "Unsure"], {}, "cannot be a label"),
        ("aabb", {"epoch": 1}, "no setting 'epoch'. Try: epochs"),
        ("aabb", {"batch_size": 0}, "batch_size"),
        ("aabb", {"template": "{text}"}, "template needs"),
        ("aabb", {"base": "./nowhere"}, "no pretrained model in the folder"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(labels, settings, message, tiny_settings, tmp_path):
    with pytest.raises(UnspokenError, match=message):
        unspoken.train(list("wxyz"), list(labels), tmp_path / "model", settings=tiny_settings | settings)
    assert not list(tmp_path.iterdir())


def test_own_labels_in_another_script(tiny_settings, tmp_path):
    texts, labels = [f"{word} {n}" for word in ("да", "нет") for n in range(10)], ["Yes"] * 9 + [" yes"] + ["No"] * 10
    model = unspoken.train(texts, labels, tmp_path / "model", settings=tiny_settings | {"epochs": 1})
    assert model.labels == ["No", "Yes"]
    assert model.predict(["да"])[0].label in model.labels


def test_dev_rows_are_not_trained_on(tiny_settings, tiny_rows, tmp_path):
    dev = tiny_rows[0][:14], tiny_rows[1][:14]
    model = unspoken.train(*tiny_rows, tmp_path / "model", dev=dev, settings=tiny_settings | {"epochs": 0})
    assert model.seen(tiny_rows[0]).tolist() == [False] * 14 + [True] * 266


def test_a_recipe_file_takes_overrides(tmp_path):
    (tmp_path / "mine.toml").write_text('kind = "student"\nepochs = 7\nbatch_size = 8\n')
    recipe = load_recipe(tmp_path / "mine.toml", parse_settings(["epochs=2", "base=a/b", "spell_emoji=false"]))
    assert (recipe.epochs, recipe.batch_size, recipe.base, recipe.spell_emoji) == (2, 8, "a/b", False)
    assert recipe.lora_rank == 0


def test_the_dev_split_is_stratified_and_keeps_copies_together():
    texts = [f"text {n % 150}" for n in range(300)]
    labels = ["rare" if n % 150 < 30 else "common" for n in range(300)]
    train, dev = stratified_split(gold_rows(texts, labels, order_labels(labels)), 0.1, seed=0)
    assert dev.targets.sum(axis=0).tolist() == [24, 6]
    assert len(train.texts) == 270
    assert not set(train.texts) & set(dev.texts)


def test_batches_hold_every_row_once_with_little_padding():
    lengths = np.random.default_rng(0).integers(5, 60, 5000)
    batches = shuffled_batches(lengths, 32, seed=0, epoch=0)
    assert sorted(np.concatenate(batches)) == list(range(5000))
    assert sum(lengths[rows].max() * len(rows) for rows in batches) < 1.05 * lengths.sum()
    for other in (shuffled_batches(lengths, 32, seed=1, epoch=0), shuffled_batches(lengths, 32, seed=0, epoch=1)):
        assert set(other[0]) != set(batches[0])


def test_schedules():
    slanted = load_recipe("cloze", {"schedule": "slanted", "learning_rate": 0.001})
    rates = [learning_rate(slanted, step, 23_970, []) for step in (0, 2397, 23_970)]
    assert rates == pytest.approx([0.001 / 32, 0.001, 0.001 / 32])
    for recipe in (slanted, load_recipe("cloze")):
        rates = [learning_rate(recipe, step, steps, []) for steps in range(1, 40) for step in range(steps)]
        assert 0 < min(rates) <= max(rates) <= recipe.learning_rate
    plateau = load_recipe("cloze", {"schedule": "plateau", "learning_rate": 1})
    assert learning_rate(plateau, 0, 9, [0.5, 0.4, 0.45, 0.45, 0.3]) == pytest.approx(1 / 25)


def test_a_model_that_learnt_nothing_is_no_silent_success(cli, tiny_base, tmp_path):
    rows = "".join(f"{'ab'[number % 2]},{'the ' * 200}{number}\n" for number in range(20))  # one first window for all
    (tmp_path / "rows.csv").write_text(f"label,text\n{rows}")
    result = cli("train", tmp_path / "rows.csv", "-o", tmp_path / "model", f"--set=base={tiny_base}", "--set=epochs=0")
    assert "no better than always giving one label" in result.stderr
