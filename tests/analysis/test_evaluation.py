import json

import numpy as np
import pytest
from sklearn import metrics

import unspoken
from unspoken.analysis.calibration import fit_temperature
from unspoken.analysis.metrics import calibration_error
from unspoken.core.labels import EMOTIONS
from unspoken.core.model import softmax


@pytest.mark.parametrize("seed", range(10))
def test_the_metrics_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    gold = random.choice(EMOTIONS[:5], 12 * (seed + 1)).tolist()
    predicted = [label if random.random() < 0.5 else random.choice(EMOTIONS[1:]) for label in gold]
    result = unspoken.evaluate_predictions(predicted, gold)
    options = {"labels": sorted(set(gold)), "zero_division": 0}
    macro = metrics.precision_recall_fscore_support(gold, predicted, average="macro", **options)[:3]
    assert (result.macro_precision, result.macro_recall, result.macro_f1) == pytest.approx(macro)
    assert result.accuracy == pytest.approx(metrics.accuracy_score(gold, predicted))
    assert result.confusion == metrics.confusion_matrix(gold, predicted, labels=result.labels).tolist()
    each = metrics.f1_score(gold, predicted, average=None, labels=result.labels, zero_division=0)
    assert [score.f1 for score in result.per_label.values()] == pytest.approx(each)


def test_the_interval_is_that_of_drawing_rows_again():
    random = np.random.default_rng(0)
    gold = random.integers(3, size=300)
    predicted = np.where(random.random(300) < 0.6, gold, random.integers(3, size=300))
    draws = random.integers(300, size=(400, 300))
    expected = np.percentile([metrics.f1_score(gold[d], predicted[d], average="macro") for d in draws], [2.5, 97.5])
    assert unspoken.evaluate_predictions(predicted, gold).macro_f1_interval == pytest.approx(expected, abs=0.012)


def test_spellings_match_and_no_answer_is_an_error():
    result = unspoken.evaluate_predictions(["sad", "JOY ", None, "unsure"], ["Sadness", "joy", "joy", "sad"])
    assert (result.rows, result.accuracy) == (4, 0.5)
    assert result.macro_f1 == pytest.approx(2 / 3)


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    logits = random.normal(size=(5000, 4)).astype(np.float32) * 1.5
    targets = random.multinomial(1, softmax(logits.astype(np.float64)))
    assert fit_temperature(2 * logits, targets) == pytest.approx(2, abs=0.1)
    right = logits.argmax(1) == targets.argmax(1)
    assert (
        calibration_error(softmax(logits).max(1), right) < 0.03 < calibration_error(softmax(2 * logits).max(1), right)
    )


@pytest.fixture
def task_files(tiny_rows, tmp_path):
    texts, labels = tiny_rows
    texts = [f'"{text} [#TRIGGERWORD#]' if number >= 100 else text for number, text in enumerate(texts)]
    (tmp_path / "trial.csv").write_text("".join(f"joy\t{text}\n" for text in texts))
    (tmp_path / "trial.labels").write_text("".join(f"{label}\n" for label in labels))
    return tmp_path / "trial.csv", tmp_path / "trial.labels"


def test_a_placeholder_gold_column_points_to_labels(cli, tiny_model, task_files):
    result = cli("evaluate", task_files[0], "--model", tiny_model)
    assert result.exit_code == 1
    assert "placeholder" in result.stderr
    assert "--labels" in result.stderr


def test_a_submission_scores_as_its_model_and_seen_rows_are_told(cli, tiny_model, task_files, tmp_path):
    file, labels = task_files
    assert cli("predict", file, "--model", tiny_model, "--format", "labels", "-o", tmp_path / "mine").exit_code == 0
    by_model, by_file = (
        json.loads(cli("evaluate", file, "--labels", labels, "--json", *source).stdout)
        for source in (["--model", tiny_model], ["--predictions", tmp_path / "mine"])
    )
    assert by_model["rows"] == 280
    assert by_model["confusion"] == by_file["confusion"]
    assert 80 < by_model["seen_rows"] <= 100
    assert by_model["unseen"]["rows"] == 280 - by_model["seen_rows"]
    printed = cli("evaluate", file, "--labels", labels, "--model", tiny_model).stdout
    assert printed.index("was trained on") < printed.index(f"macro-F1 {100 * by_model['macro_f1']:.1f}")


def test_a_gold_label_that_cannot_be_predicted_is_named(tiny_model):
    with pytest.raises(unspoken.UnspokenError, match="'guilt'"):
        unspoken.evaluate(tiny_model, ["a", "b"], ["joy", "guilt"])
    with pytest.raises(unspoken.UnspokenError, match="leaves out the gold label fear"):
        unspoken.evaluate(tiny_model, ["a", "b"], ["joy", "fear"], only=["joy", "sad"])


@pytest.mark.parametrize(
    "lines",
    ["joy\n\nsad\nfear\n", "joy\nanger\nsad\nfear\n", "joy\nsad\nfear\n", "joy\nsad\nfear\n\n", "joy\nsad\nfear\n\n\n"],
)
def test_a_row_with_neither_text_nor_label_may_have_a_prediction_or_none(cli, tmp_path, lines):
    (tmp_path / "gold.csv").write_text("id,label,text\n1,joy,one\n2,,\n3,sad,three\n4,fear,four\n")
    (tmp_path / "mine.txt").write_text(lines)
    result = json.loads(cli("evaluate", tmp_path / "gold.csv", "--predictions", tmp_path / "mine.txt", "--json").stdout)
    assert (result["rows"], result["accuracy"]) == (3, 1)


def test_too_few_predictions_are_refused(cli, tmp_path):
    (tmp_path / "gold.csv").write_text("id,label,text\n1,joy,one\n2,,\n3,sad,three\n4,fear,four\n")
    (tmp_path / "mine.txt").write_text("joy\nsad\n")
    assert (
        "2 predictions for 3" in cli("evaluate", tmp_path / "gold.csv", "--predictions", tmp_path / "mine.txt").stderr
    )
