import csv
import json
from pathlib import Path
from statistics import fmean, stdev

import pytest

import unspoken
from unspoken import UnspokenError
from unspoken.training.study import read_study

STUDIES = Path(__file__).parents[2] / "studies"
STUDY = """
[base]
seeds = [0, 1]

[variants.narrow]
hidden = 4

[grids.dropout]
"word_dropout+hidden_dropout" = [0.1, 0.3]
"""


@pytest.fixture
def study(tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    return tmp_path / "study.toml"


def test_a_study_resumes_shares_runs_and_never_reuses_other_settings(study, tiny_rows, small, tmp_path):
    out, started = tmp_path / "out", []

    def run(stop_at=None, rows=tiny_rows):
        def on_progress(stage, done, total):
            if stage.endswith("preparing"):
                if len(started) == stop_at:
                    raise KeyboardInterrupt
                started.append(stage)

        started.clear()
        return {
            result.name: result
            for result in unspoken.ablate(study, *rows, out, settings=small, on_progress=on_progress)
        }

    with pytest.raises(KeyboardInterrupt):
        run(stop_at=3)
    assert len(json.loads((out / "study.json").read_text())["variants"]) == 3
    first = run()
    assert len(started) == 1
    assert first["dropout 0.1"].folders == first["base"].folders[:1]
    assert first["dropout 0.3"].settings == {"word_dropout": 0.3, "hidden_dropout": 0.3}

    base, narrow, *_ = csv.DictReader((out / "results.csv").read_text().splitlines())
    scores = first["base"].macro_f1
    assert float(base["macro_f1_sd"]) == pytest.approx(100 * stdev(scores), abs=0.01)
    difference = first["narrow"].macro_f1[0] - fmean(scores)
    assert float(narrow["macro_f1_difference"]) == pytest.approx(100 * difference, abs=0.01)

    study.write_text(STUDY.replace("hidden = 4", "hidden = 6").replace("grids.dropout", "grids.renamed"))
    second = run()
    assert len(started) == 1
    assert unspoken.load(out / second["narrow"].folders[0]).manifest.recipe["hidden"] == 6
    with pytest.raises(KeyboardInterrupt):
        run(stop_at=0, rows=[part[1:] for part in tiny_rows])
    assert not (out / "study.json").exists()


def test_the_command(cli, study, tiny_rows, small, tmp_path):
    rows = tmp_path / "rows.tsv"
    rows.write_text("label\ttext\n" + "".join(f"{label}\t{text}\n" for text, label in zip(*tiny_rows, strict=True)))
    study.write_text("[base]\nhidden = 4\nepochs = 1\n[variants.tags]\npos_dim = 2")
    result = cli("ablate", study, rows, "--out", tmp_path / "out", "--set", f"embedder={small['embedder']}")
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["variant", "base", "tags"]
    summary = json.loads((tmp_path / "out" / "study.json").read_text())
    assert summary["base"] == "base"
    assert list(summary["variants"][1]) == ["name", "settings", "grid", "macro_f1", "accuracy", "folders"]
    assert "not a study's folder" in cli("ablate", study, rows, "--out", tmp_path).stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[variants.a]\nhiden = 3", "a: .* no setting 'hiden'"),
        ("[variant.a]", "unknown field `variant`"),
        ("[variants.base]", "two variants"),
        ("[grids.g]\nhidden = 3", "not a study"),
        ("[variants.'=1+1']", "not a study"),
        ("[base]\nseeds = 3", "seeds must be a list"),
        ("[variants.a]\nembedder = 'vectors:nowhere.txt'", "no file of word vectors"),
    ],
)
def test_a_bad_study_is_refused_before_any_run(study, tiny_rows, small, tmp_path, content, message):
    study.write_text(content)
    with pytest.raises(UnspokenError, match=message):
        unspoken.ablate(study, *tiny_rows, tmp_path / "out", settings=small)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("name", "recipes"), [("ablations", 15), ("dropout", 49), ("data", 5), ("reduced", 24)])
def test_the_shipped_studies_are_valid(name, recipes):
    assert len({variant.recipe for variant in read_study(STUDIES / f"{name}.toml", {})}) == recipes
