import csv
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unspoken import UnspokenError
from unspoken.tables import excel
from unspoken.tables.output import new_file
from unspoken.tables.read import open_table, read_contents
from unspoken.tables.source import Source
from unspoken.tables.table import Extra
from unspoken.tables.write import format_of, write_rows, write_table

PIECES = [*",;\t\"'\r\n =|\\{}\0\x1b\x85\u2028é😍", "text", "joy", "007", "_x000D_", "one two three"]
CELLS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


def convert(path, name):
    with open_table(Source(path)) as table, new_file(path.with_name(name)) as file:
        write_table(file, table, Extra({"new": float}, lambda batch: [[0.5] * len(batch.numbers)]), format_of(name))
    return path.with_name(name)


@pytest.mark.parametrize("ending", ["csv", "tsv", "csv.gz", "jsonl", "parquet", "xlsx"])
@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5))
def test_any_cells_come_back(tmp_path_factory, ending, cells):
    path = tmp_path_factory.getbasetemp() / f"round.{ending}"
    rows = [(f"00{number}", text, note) for number, (text, note) in enumerate(cells)]
    write_rows(path, ["id", "text", "note"], iter(rows))
    assert list(zip(*read_contents(Source(path)).columns, strict=True)) == rows


def test_csv_cells_and_names_are_untouched(tmp_path):
    rows = [
        ["", "n", "n", "text"],
        ["007", "12345678901234567890", "01/02/2026", "=1+1"],
        ["1e5", "NA", " 1.10 ", "a\rb"],
    ]
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    with convert(tmp_path / "a.csv", "b.csv").open(newline="") as file:
        assert [row[:-1] for row in csv.reader(file)] == rows
    first = {"": "007", "n": "12345678901234567890", "n_2": "01/02/2026", "text": "=1+1", "new": 0.5}
    assert pq.read_table(convert(tmp_path / "a.csv", "b.parquet")).to_pylist()[0] == first
    assert json.loads(convert(tmp_path / "a.csv", "b.jsonl").read_text().splitlines()[0]) == first
    cells = openpyxl.load_workbook(convert(tmp_path / "a.csv", "b.xlsx")).active[2]
    assert [(cell.value, cell.data_type) for cell in cells[:-1]] == [(value, "s") for value in rows[1]]


def test_json_values_are_untouched(tmp_path):
    lines = [
        '{"id": 9007199254740993, "n": 1.10, "text": "cut \\ud83d"}',
        '{"id": 1, "n": 2, "late": {"a": [1e2]}}',
        "{}",
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    expected = [*(line[:-1] + ',"new":0.5}' for line in lines[:2]), '{"new":0.5}']
    assert convert(tmp_path / "a.jsonl", "b.jsonl").read_text().splitlines() == expected
    assert pq.read_table(convert(tmp_path / "a.jsonl", "b.parquet")).to_pydict() == {
        "id": [9007199254740993, 1, None],
        "n": [1.1, 2.0, None],
        "text": ["cut \\ud83d", None, None],
        "late": [None, '{"a": [100.0]}', None],
        "new": [0.5] * 3,
    }
    assert openpyxl.load_workbook(convert(tmp_path / "a.jsonl", "b.xlsx")).active["A2"].value == "9007199254740993"


def test_parquet_types_are_untouched(tmp_path):
    columns = {
        "id": pa.array([2**63 + 1] * 300, pa.uint64()),
        "at": pa.array([1_700_000_000_123_456_789] * 300, pa.timestamp("ns", "UTC")),
        "zoned": pa.array([datetime(2026, 3, 1, tzinfo=UTC)] * 300),
        "took": pa.array([1500] * 300, pa.duration("ns")),
        "price": pa.array([Decimal("1.10")] * 300),
        "tags": pa.array([[{"a": 1}]] * 300),
        "kind": pa.array(["x", "y"] * 150).dictionary_encode(),
        "raw": pa.array([b"\xff"] * 300),
        "text": pa.array(["hello", None] * 150, pa.large_string()),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet", row_group_size=200)
    before, after = pq.read_table(tmp_path / "a.parquet"), pq.read_table(convert(tmp_path / "a.parquet", "b.parquet"))
    assert after.drop_columns("new").equals(before)
    for name in ("b.csv", "b.jsonl", "b.xlsx"):
        contents = read_contents(Source(convert(tmp_path / "a.parquet", name)))
        assert contents.texts == ["hello", ""] * 150
        assert contents.columns[0][0] == str(2**63 + 1)
        assert "20.123456789" in contents.columns[1][0]


def test_excel_cells_keep_their_types_and_formats(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "code", "day", "at", "share", "paid", "text"])
    book.active.append([7, "007", date(2026, 3, 1), datetime(2026, 3, 1, 8, 30), 0.25, True, "hello"])
    book.active["A2"].number_format, book.active["E2"].number_format = "000", "0%"
    book.save(tmp_path / "a.xlsx")
    before, after = (
        [(cell.value, cell.data_type, cell.number_format) for cell in openpyxl.load_workbook(path).active[2][:7]]
        for path in (tmp_path / "a.xlsx", convert(tmp_path / "a.xlsx", "b.xlsx"))
    )
    assert after == before
    row = convert(tmp_path / "a.xlsx", "b.csv").read_text().splitlines()[1]
    assert row == "7,007,2026-03-01,2026-03-01 08:30:00,0.25,true,hello,0.5"


@pytest.mark.parametrize(("texts", "message"), [(["a"] * 3, "2 rows that Excel"), (["a", "b" * 40_000], "row 2")])
def test_excels_limits(tmp_path, monkeypatch, texts, message):
    monkeypatch.setattr(excel, "MAX_ROWS", 3)
    with pytest.raises(UnspokenError, match=message):
        write_rows(tmp_path / "a.xlsx", ["text"], [[text] for text in texts])
    assert not list(tmp_path.iterdir())


def test_an_output_is_whole_or_as_it_was(tmp_path):
    def rows():
        yield from [["a"]] * 5000
        raise KeyboardInterrupt

    path = tmp_path / "a.csv"
    path.write_text("before")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt):
        write_rows(path, ["text"], rows())
    assert (path.read_text(), list(tmp_path.iterdir())) == ("before", [path])
    write_rows(path, ["text"], [["a"]])
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("text\na\n", 0o600)


def test_an_input_is_not_overwritten_under_another_name(tmp_path):
    (tmp_path / "a.csv").write_text("before")
    (tmp_path / "b.csv").symlink_to("a.csv")
    with pytest.raises(UnspokenError, match="never overwritten"):
        write_rows(tmp_path / "b.csv", ["text"], [], inputs=[tmp_path / "a.csv"])
    assert (tmp_path / "a.csv").read_text() == "before"


def test_two_runs_cannot_write_one_file(tmp_path):
    with new_file(tmp_path / "a.csv") as file:
        file.write(b"first")
        with pytest.raises(UnspokenError, match="Another run"):
            write_rows(tmp_path / "a.csv", ["text"], [])
    assert (tmp_path / "a.csv").read_text() == "first"
