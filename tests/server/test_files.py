import gzip
import io
import tempfile
import zipfile
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from unspoken.tables.read import read_contents
from unspoken.tables.source import Source
from unspoken.tables.write import write_rows


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet", "xlsx", "csv.gz"])
def test_a_file_comes_back_as_predict_writes_it(client, cli, tiny_model, tmp_path, ending):
    kind = ending.removesuffix(".gz")
    given, expected, got = tmp_path / f"in.{ending}", tmp_path / f"expected.{kind}", tmp_path / f"got.{kind}"
    write_rows(given, ["id", "text"], [["007", "a snake,\ntoday"], ["008", ""], ["009", "=my gift"]])
    assert cli("predict", given, "-o", expected, "--model", tiny_model).exit_code == 0
    response = client.post("/file", params={"name": given.name}, content=given.read_bytes())
    got.write_bytes(response.content)
    assert read_contents(Source(got)).columns == read_contents(Source(expected)).columns
    assert response.headers["content-disposition"] == f'attachment; filename="labelled.{kind}"'
    assert response.headers["unspoken-rows"] == "3"


@pytest.mark.parametrize("name", ["../up.csv", 'a"\r\nX-Extra: 1.c"sv', "a.\0", "ü" * 300 + ".csv", "-", ""])
def test_a_name_reaches_neither_the_disk_nor_a_header(client, tmp_path, monkeypatch, name):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    response = client.post("/file", params={"name": name}, content="text\na snake\n")
    assert response.headers["content-disposition"] == 'attachment; filename="labelled.csv"'
    assert "x-extra" not in response.headers and not list(tmp_path.iterdir())


def test_errors_name_the_parameter_that_helps(client):
    content = "one,two,confidence\nthe café had a snake in it,we got a gift there today,1\n".encode("cp1252")
    assert "such as encoding cp1252" in client.post("/file", content=content).json()["detail"]
    refused = client.post("/file?encoding=cp1252", content=content)
    assert refused.status_code == 422
    assert refused.json()["detail"].startswith("The file: ") and "text_column" in refused.text
    response = client.post("/file?encoding=cp1252&text_column=two", content=content)
    assert "café" in response.text and "'unspoken_'" in unquote(response.headers["unspoken-notes"])


@pytest.mark.parametrize("content", [b"PK\x03\x04cut", b"PAR1\x15cut", b"\x1f\x8bcut", b"\xff\xfe\x00"])
def test_a_damaged_file_is_refused(client, content):
    assert client.post("/file", content=content).status_code == 422


@pytest.mark.parametrize("encoding", ["\0", "hex", "idna", "undefined"])
def test_a_name_that_is_no_encoding_is_refused(client, encoding):
    assert client.post("/file", params={"encoding": encoding}, content="text\né\n").status_code == 422


def test_a_small_file_that_holds_too_much_is_refused(start):
    client = start(file_bytes=10_000, file_rows=100)
    zipped, repeated, long = io.BytesIO(), io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 60_000)
    pq.write_table(pa.table({"text": ["a" * 1000] * 60}), repeated)
    pq.write_table(pa.table({"text": ["a" * 60_000]}), long, compression="zstd")
    for content in (gzip.compress(b"a" * 60_000), zipped.getvalue(), repeated.getvalue(), long.getvalue()):
        response = client.post("/file", content=content)
        assert response.status_code == 413 and "unpacks" in response.text
    assert "more than 100 rows" in client.post("/file", content="text\n" + "a snake\n" * 101).text
    assert client.post("/file", content="text\n" + "a snake\n" * 100).status_code == 200
