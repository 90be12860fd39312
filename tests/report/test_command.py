import csv
import io
import json
import re
import shutil
from base64 import b64decode
from pathlib import Path

import pytest

import unspoken

POSTS = Path(__file__).parents[2] / "examples/posts.csv"


def save(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


class Page:
    def __init__(self, path):
        self.html = path.read_text(encoding="utf-8").partition("<script>")[0]
        self.sections = re.findall(r'<section id="([\w-]+)"', self.html)
        self.reasons = dict(re.findall(r'<div id="([\w-]+)"><dt>.*?</dt><dd>(.+?)</dd>', self.html))

    def table(self, name):
        content = re.search(rf'download="{name}.csv" href="data:text/csv;base64,([^"]*)"', self.html)[1]
        return list(csv.DictReader(io.StringIO(b64decode(content).decode("utf-8-sig"))))

    def column(self, name, key, value):
        return {row[key]: row[value] for row in self.table(name)}


@pytest.fixture
def report(cli, tmp_path):
    def run(*arguments):
        result = cli("report", *arguments, "-o", tmp_path / "report.html")
        assert result.exit_code == 0, result.stderr
        return Page(tmp_path / "report.html")

    return run


@pytest.fixture
def fresh(tiny_rows):
    """Rows that the tiny model has not seen, a few of them wrongly labelled."""
    texts, labels = tiny_rows
    return [f"{text} of it {'😡 #Monday' * (n % 4 == 0)}" for n, text in enumerate(texts)], ["joy"] * 10 + labels[10:]


def test_scores_are_those_of_evaluate(report, tiny_model, fresh, tmp_path):
    texts, labels = [*fresh[0], "", "Это совсем другой язык"], [*fresh[1], "joy", "fear"]
    page = report(save(tmp_path / "a.csv", ("text", "label"), *zip(texts, labels, strict=True)), "-m", tiny_model)
    expected = unspoken.evaluate(tiny_model, texts, labels)
    assert f"<strong>{expected.macro_f1:.1%}</strong>" in page.html
    for label, f1 in page.column("scores", "Label", "F1").items():
        assert float(f1) == pytest.approx(expected.per_label[label].f1, abs=1e-5)
    assert sum(int(row["Rows"]) for row in page.table("confusion")) == 282
    assert "2 empty or unsure, counted as errors" in page.html and "was trained on" not in page.html
    assert page.column("emoji", "Emoji", "Rows") == {"all": "70", "😡": "70"}
    assert page.column("hashtags-presence", "Texts", "Rows") == {"With hashtags": "70", "Without hashtags": "212"}
    assert {"vectors", "training", "artefacts"} <= set(page.sections) and len(page.sections) + len(page.reasons) == 19


def test_training_rows_are_pointed_out_above_the_scores(report, tiny_model, tiny_rows, tmp_path):
    page = report(save(tmp_path / "a.csv", ("text", "label"), *zip(*tiny_rows, strict=True)), "-m", tiny_model)
    seen = unspoken.load(tiny_model).seen(tiny_rows[0]).sum()
    assert page.html.index(f"trained on {seen} of these 280 rows") < page.html.index("Macro-F1")


def test_predictions_in_the_file_are_reused(report, tmp_path):
    file = save(
        tmp_path / "a.csv",
        ("day", "shop", "text", "prediction", "confidence", "p_up", "p_down", "p_flat"),
        ("13/01/2024", "North", "=1+1", "up", 0.9, 0.9, 0.06, 0.04),
        ("13/01/2024", "north ", "two", "down", 0.6, 0.1, 0.6, 0.3),
        ("01/02/2024", "South", "three", "up", 0.45, 0.45, 0.15, 0.4),
        ("", "South", "четыре", "unsure", "", "", "", ""),
        ("never", "South", "", "", "", "", "", ""),
    )
    page = report(file, "--by", "Shop", "--time", "day", "--period", "month")
    assert page.column("shares", "Label", "Texts") == {"up": "2", "down": "1", "unsure": "1"}
    assert page.column("by-column", "Group", "down") == {"North": "0.5", "South": "0"}
    assert page.column("over-time", "Month", "Texts") == {"2024-01": "2", "2024-02": "1"}
    assert "1 empty row left out" in page.html and "1 text with no date" in page.html
    assert page.table("examples")[0]["Text"] == "'=1+1"
    assert page.reasons["scores"] == "This needs gold labels."

    page = report(file, "--only", "up,flat", "--min-confidence", "0.6")
    assert page.column("shares", "Label", "Texts") == {"unsure": "2", "up": "1", "flat": "1"}


def test_bare_predictions_are_scored_where_there_is_gold(report, tmp_path):
    rows = [("a", "Joy", "joy"), ("b", "sadness", "joy"), ("c", "", "sad")]
    page = report(save(tmp_path / "a.csv", ("text", "label", "prediction"), *rows))
    assert page.column("scores", "Label", "Recall") == {"joy": "1", "sad": "0"}
    assert "no gold label: 1" in page.html and "calibration" in page.reasons


def test_only_limits_a_model_and_other_categories_are_no_gold(report, tiny_model, tmp_path):
    file = save(tmp_path / "a.csv", ("text", "label"), ("a snake", "pets"), ("the gift", "shop"))
    page = report(file, "-m", tiny_model, "--only", "joy,sad", "--by", "label")
    assert set(page.column("shares", "Label", "Texts")) <= {"joy", "sad"}
    assert "scores" in page.reasons and "not taken for gold labels" in page.html


def test_an_ensemble_a_comparison_and_a_study(report, tiny_model, fresh, tmp_path):
    unspoken.ensemble([tiny_model, shutil.copytree(tiny_model, tmp_path / "copy")], *fresh, tmp_path / "both")
    cells = [("base", None, {}), ("plain", None, {"emoji": False})]
    cells += [(f"d{a}{b}", "dropout", {"word": a, "head": a, "sentence": b}) for a in (0, 0.5) for b in (0, 0.1)]
    cells += [(f"s{share}", "data", {"train_share": share}) for share in (0.5, 1)]
    variants = [
        {"name": name, "grid": grid, "settings": settings, "macro_f1": [0.6 - n / 100, 0.62], "accuracy": [0.6, 0.6]}
        for n, (name, grid, settings) in enumerate(cells)
    ]
    (tmp_path / "study.json").write_text(json.dumps({"base": "base", "variants": variants}))
    file = save(tmp_path / "a.csv", ("text", "label"), *zip(*fresh, strict=True))
    page = report(file, "-m", tmp_path / "both", "-m", tiny_model, "--study", tmp_path)
    assert page.reasons["vectors"] == "This model has no sentence vectors."
    assert page.column("model-tests", "Against both", "Verdict") == {"tiny": "within noise"}
    assert [row["Members"] for row in page.table("ensemble")] == ["1", "2"]
    assert {row["Model"] for row in page.table("training")} == {"both/tiny", "tiny"}
    assert page.column("ablation", "Variant", "Macro-F1 change") == {"base": "0", "plain": "-0.005"}
    assert len(page.table("heat-map")) == 4 and "word and head" in page.html
    assert len(page.table("data-curve")) == 2
    assert str(tmp_path) not in page.html


def test_many_labels_groups_and_long_texts_make_a_bounded_page(report, tmp_path):
    rows = [(f"{n} " + "<" * 300, n % 200, n * 7 % 199, 0.5, f"user {n}") for n in range(3000)]
    page = report(
        save(tmp_path / "a.csv", ("text", "label", "prediction", "confidence", "user"), *rows), "--by", "user"
    )
    assert sum(int(row["Texts"]) for row in page.table("by-column")) == 3000
    assert sum(int(row["Rows"]) for row in page.table("confusion")) == 3000
    assert (tmp_path / "report.html").stat().st_size < 10_000_000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--by", "shop"], "no column named 'shop'"),
        (["--time", "product"], "row 2: cannot read 'delivery' as a date"),
        (["--period", "day"], "need --time"),
        (["--study", "."], "has no study.json"),
        (["--only", "joy,glee"], "Unknown label 'glee'"),
        (["--label-column", "product"], "not among the model's"),
        (["-o", "posts.csv"], "must end in .html"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(cli, tiny_model, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = cli("report", POSTS, "-m", tiny_model, *arguments)
    assert result.exit_code == 1 and message in result.stderr and result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "rows",
    [
        [("a gift", "joy")],
        [("Это совсем другой язык", "joy"), ("他们的狗", "sad")],
        [("😡", "anger"), ("😡", "joy"), ("", "joy")],
        [("", "joy"), ("", "sad"), ("a gift", "")],
    ],
)
def test_hardly_any_rows_still_make_a_page(report, tiny_model, tmp_path, rows):
    page = report(save(tmp_path / "a.csv", ("text", "label"), *rows), "-m", tiny_model, "--by", "label")
    assert "shares" in page.sections and "at least four different texts" in page.reasons["vectors"]
    assert not re.search(r"\b(nan|NaN|None)\b", page.html)


def test_without_gold_models_are_compared_with_each_other(report, tiny_model, tmp_path):
    page = report(POSTS, "-m", tiny_model, "-m", shutil.copytree(tiny_model, tmp_path / "twin"))
    assert page.column("agreement", "Model", "Same answer as tiny") == {"twin": "1"}


def test_with_a_model_the_files_own_confidence_column_is_not_read(report, tiny_model, tmp_path):
    file = save(tmp_path / "a.csv", ("text", "prediction", "confidence"), ("a snake", "will churn", "high"))
    assert report(file, "-m", tiny_model).column("shares", "Label", "Texts") == {"fear": "1"}
