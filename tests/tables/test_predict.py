import csv
import errno
import io
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import unspoken
from unspoken.tables import table
from unspoken.tables.frames import prediction_frame
from unspoken.tables.read import read_contents, read_predictions
from unspoken.tables.source import Source
from unspoken.tables.write import write_rows

TEXTS = ["a gift today", "", "the\nsnake, again", "  ", "maggots there", "alone at the funeral"]


@pytest.fixture
def posts(tmp_path):
    write_rows(tmp_path / "posts.csv", ["id", "text"], [(f"00{number}", text) for number, text in enumerate(TEXTS)])
    return tmp_path / "posts.csv"


@pytest.fixture
def predict(cli, tiny_model):
    return lambda *arguments: cli("predict", "--model", tiny_model, "--threads", 1, *arguments)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl.gz", "parquet", "xlsx"])
def test_every_format_holds_the_rows_and_the_models_answers(predict, posts, tiny_model, ending):
    out = posts.with_name(f"out.{ending}")
    assert predict(posts, "-o", out) == (0, "", f"Wrote 6 rows to {out}.\n")
    expected = unspoken.load(tiny_model).predict_columns(TEXTS)
    contents = read_contents(Source(out))
    assert contents.names == ["id", "text", "prediction", "confidence", *(f"p_{label}" for label in expected.labels)]
    assert contents.columns[:2] == [[f"00{number}" for number in range(6)], TEXTS]
    assert read_predictions(out) == expected.prediction
    np.testing.assert_allclose(contents.predictions.probabilities, expected.probabilities, atol=1e-5)
    assert sorted(each.name for each in posts.parent.iterdir()) == [out.name, posts.name]


def test_a_pipe_gets_csv_and_an_empty_text_gets_empty_cells(predict, posts):
    for row, text in zip(rows_of(predict(posts).stdout), TEXTS, strict=True):
        scores = {name[2:]: value for name, value in row.items() if name.startswith("p_")}
        if text.strip():
            assert row["prediction"] == max(scores, key=lambda label: float(scores[label]))
            assert row["confidence"] == scores[row["prediction"]]
        else:
            assert {row["prediction"], row["confidence"], *scores.values()} == {""}


def test_line_endings_do_not_change_the_scores(predict, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"a gift\nthe snake\n")
    (tmp_path / "b.txt").write_bytes(b"a gift\r\nthe snake")
    assert (
        predict(tmp_path / "a.txt") == predict(tmp_path / "b.txt") == predict("--text", "a gift", "--text", "the snake")
    )


def test_a_submission_has_a_line_for_each_row(predict, posts):
    lines = predict(posts, "--format", "labels", "--only", "joy,Sadness").stdout.splitlines()
    assert [line in ("joy", "sad") for line in lines] == [bool(text.strip()) for text in TEXTS]


def test_min_confidence(predict):
    (row,) = rows_of(predict("--text", "the", "--min-confidence", 1).stdout)
    assert row["prediction"] == "unsure" and float(row["confidence"]) < 1


def test_texts_in_another_script_are_counted(cli, tiny_model, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "latin")
    manifest = model / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"latin_only": false', '"latin_only": true'))
    result = cli(
        "predict", "-m", model, "--text", "今日はいい天気", "--text", "a gift", "--text", "", "--min-confidence", 1
    )
    assert result.stderr.startswith("1 text got 'unsure'")


def test_a_taken_name_gives_all_new_columns_a_prefix(predict, tmp_path):
    (tmp_path / "a.csv").write_text("text,Confidence\na gift,high\n")
    result = predict(tmp_path / "a.csv")
    assert result.stdout.startswith("text,Confidence,unspoken_prediction,unspoken_confidence,unspoken_p_anger,")
    assert "'unspoken_'" in result.stderr


def test_a_terminal_gets_a_table_that_obeys_nothing(predict, monkeypatch):
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda self: True, raising=False)
    shown = predict("--text", "[red]a gift\x1b]0;title\x07").stdout
    assert "[red]a gift" in shown and "confidence" in shown and "\x1b]" not in shown and "p_joy" not in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "posts.csv"], "never overwritten"),
        (["-o", "out.doc"], "format"),
        (["-o", "nowhere/out.csv"], "no folder"),
        (["--only", "joy,glee"], "glee"),
        (["--text", "hello"], "not both"),
        (["--ray", "local"], "folder"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(predict, posts, monkeypatch, arguments, message):
    monkeypatch.chdir(posts.parent)
    before = posts.read_bytes()
    code, stdout, stderr = predict(posts, *arguments)
    assert (code, stdout, stderr.count("\n")) == (1, "", 1) and message in stderr
    assert (list(posts.parent.iterdir()), posts.read_bytes()) == ([posts], before)


def test_a_late_fault_is_found_before_any_row_is_written(predict, tmp_path):
    (tmp_path / "a.txt").write_text("a gift\n" * 5000 + "a" * 100_001)
    code, stdout, stderr = predict(tmp_path / "a.txt")
    assert (code, stdout) == (1, "") and "row 5001" in stderr


@pytest.mark.parametrize(
    ("change", "resumed"), [(None, "6 rows"), ("torn journal", "4 rows"), ("input", "2 rows"), ("options", None)]
)
def test_after_a_full_disk_only_what_still_holds_is_reused(predict, posts, monkeypatch, change, resumed):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    out = posts.with_name("out.csv")
    monkeypatch.setattr(table, "BATCH_ROWS", 2)
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        assert "No space left" in predict(posts, "-o", out).stderr
    assert not out.exists()

    journal = posts.with_name(".out.csv.progress")
    if change == "torn journal":
        journal.write_bytes(journal.read_bytes()[:-3])
    if change == "input":
        posts.write_text(posts.read_text().replace("snake", "prize"))
    options = ["--only", "joy,sad"] if change == "options" else []
    stderr = predict(posts, "-o", out, *options).stderr
    assert f"had labelled {resumed}" in stderr if resumed else "Resumed" not in stderr
    assert out.read_text() == predict(posts, *options).stdout
    assert not journal.exists()


def test_a_killed_run_resumes(predict, tiny_model, tmp_path):
    path, out, journal = tmp_path / "a.parquet", tmp_path / "b.jsonl", tmp_path / ".b.jsonl.progress"
    write_rows(path, ["id", "text"], ((str(number), f"a gift {number % 200}") for number in range(20_000)))
    command = [sys.executable, "-m", "unspoken", "predict", path, "-o", out, "-m", tiny_model, "--threads", "1"]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not (journal.exists() and journal.stat().st_size > 200_000):
            time.sleep(0.002)
        process.kill()
    assert process.returncode == -signal.SIGKILL and not out.exists()
    assert "Resumed" in predict(path, "-o", out).stderr
    assert out.read_text() == predict(path, "--format", "jsonl").stdout
    assert sorted(each.name for each in tmp_path.iterdir()) == [path.name, out.name]


def test_one_text_needs_no_table_library(tiny_model):
    command = [sys.executable, "-X", "importtime", "-m", "unspoken", "predict", "--text", "a gift", "-m", tiny_model]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "onnxruntime" in imported and imported.isdisjoint({"polars", "pyarrow", "openpyxl", "pandas", "torch"})


def test_a_frame_is_like_its_input(tiny_model):
    answers = unspoken.load(tiny_model).predict_columns(["a gift", None])
    frame = prediction_frame(answers, pd.Series(["a gift", None], index=[9, 4]))
    assert list(frame.index) == [9, 4] and frame.loc[9, "prediction"] == answers.prediction[0]
    assert frame.loc[4].isna().all()
    other = prediction_frame(answers, ["a gift", None])
    assert isinstance(other, pl.DataFrame) and other.columns == list(frame.columns) and set(other.row(1)) == {None}


@pytest.mark.parametrize(
    "cells", [pa.array([2**62], pa.timestamp("us")), pa.array([b"\xff"]).view(pa.string())], ids=["far date", "bytes"]
)
def test_a_parquet_column_that_python_cannot_hold_is_named_or_kept(predict, tmp_path, cells):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": ["a gift"], "until": cells}), path)
    assert "cannot read the column 'until'" in predict(path, "-o", tmp_path / "b.csv").stderr
    assert predict(path, "-o", tmp_path / "b.parquet").exit_code == 0
    assert pq.read_table(tmp_path / "b.parquet")["until"].chunk(0).equals(cells)


def test_half_of_an_emoji_in_a_key_is_spelt_in_parquet(predict, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a gift", "\\ud83d": 1}\n')
    assert predict(tmp_path / "a.jsonl", "-o", tmp_path / "b.parquet").exit_code == 0
    assert pq.read_schema(tmp_path / "b.parquet").names[:2] == ["text", "\\ud83d"]


def test_a_text_that_shows_nothing_is_empty(predict):
    rows = rows_of(predict("--text", "\u200b \ufeff", "--text", "\u200ba gift").stdout)
    assert [bool(row["prediction"]) for row in rows] == [False, True]
