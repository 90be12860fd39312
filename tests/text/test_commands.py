import gzip

import pytest

from unspoken.tables.read import read_labelled
from unspoken.tables.source import Source
from unspoken.text.blank import BLANK

RAW = '"Wow", so happy that it came\nSad because it broke\nnot happy that it is late\nproud that I ran\n'


@pytest.fixture
def raw(tmp_path):
    path = tmp_path / "raw.txt"
    path.write_text(RAW)
    return path


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_tokenize_gives_a_line_for_each_line(cli, tmp_path, pack):
    path = tmp_path / "lines.txt"
    path.write_bytes(pack(f'\ufefftext\r\n\r\n"@ann un{BLANK}😭\u2028ok'.encode()))
    assert cli("tokenize", path) == (0, 'text\n\n" __USERNAME__ un __TRIGGERWORD__ 😭 ok\n', "")


def test_tokenize_raw_with_tags(cli, tmp_path):
    path = tmp_path / "lines.txt"
    path.write_text("@ann I love it😍\n\n", encoding="utf-8")
    assert cli("tokenize", path, "--raw", "--tags").stdout == "@ann/@ I/O love/V it/O 😍/E\n\n"


def test_tokenize_needs_the_right_encoding(cli, tmp_path):
    path = tmp_path / "lines.txt"
    path.write_text("ok\n" * 5000 + "café!", encoding="cp1252")
    refused = cli("tokenize", path)
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "--encoding" in refused.stderr
    assert cli("tokenize", path, "--encoding", "cp1252").stdout.endswith("ok\ncafé !\n")


def test_tokenize_refuses_to_tag_an_overlong_line(cli, raw):
    raw.write_text("ok\n" + "a" * 100_001)
    result = cli("tokenize", raw, "--tags")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "row 2" in result.stderr


@pytest.mark.parametrize("name", ["rows.csv", "rows.tsv", "rows.txt", "rows.jsonl", "rows.tsv.gz"])
def test_mask_writes_what_train_reads(cli, raw, name):
    result = cli("mask", raw, "-o", raw.with_name(name))
    assert result.exit_code == 0
    assert "Kept 2 of 4" in result.stderr
    assert "1  left out: negated" in result.stderr
    texts = [f'"Wow", so {BLANK} that it came', f"{BLANK} because it broke"]
    assert read_labelled(Source(raw.with_name(name))) == (texts, ["joy", "sad"])


@pytest.mark.parametrize("listed", ["label,word\npride,proud\n", "Word;Label\r\nPROUD;pride\r\n;\r\nsmug;Pride\r\n"])
def test_mask_with_own_words(cli, raw, listed):
    words = raw.with_name("words.csv")
    words.write_bytes(listed.encode())
    assert cli("mask", raw, "--words", words).stdout == f"label,text\npride,{BLANK} that I ran\n"


def test_mask_writes_nothing_when_it_keeps_nothing(cli, raw):
    raw.write_text("The bus left at nine.\n")
    result = cli("mask", raw, "-o", raw.with_name("rows.csv"))
    assert result.exit_code == 1
    assert "no emotion word" in result.stderr
    assert list(raw.parent.iterdir()) == [raw]


def test_mask_never_overwrites_its_input(cli, raw):
    assert cli("mask", raw, "-o", raw).exit_code == 1
    assert raw.read_text() == RAW


def test_mask_takes_half_of_a_cut_off_emoji(cli, tmp_path):
    (tmp_path / "raw.jsonl").write_text('{"text": "so happy that it came \\ud83d"}\n')
    assert cli("mask", tmp_path / "raw.jsonl").stdout == f"label,text\njoy,so {BLANK} that it came\n"
