import gzip
import io
import json
import sys

import openpyxl
import pytest

from unspoken import UnspokenError
from unspoken.tables.read import read_contents, read_labelled, read_predictions, read_texts
from unspoken.tables.source import Source

TEXTS = ["I lost my keys, again", 'She said "never" to me', "We won the cup 😍"]
LABELS = ["anger", "sad", "joy"]
CLEAN = 'id,label,text\n1,anger,"I lost my keys, again"\n2,sad,"She said ""never"" to me"\n3,joy,We won the cup 😍\n'
PAIRS = "".join(f"{label}\t{text}\n" for label, text in zip(LABELS, TEXTS, strict=True))
JSON = "".join(json.dumps({"text": text, "label": label}) + "\n" for label, text in zip(LABELS, TEXTS, strict=True))


@pytest.fixture
def saved(tmp_path):
    def save(content, name="posts.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Source(tmp_path / name, **options)

    return save


def with_separator(separator):
    return CLEAN.replace(", ", "\0").replace(",", separator).replace("\0", ", ")


AS_SAVED = {
    "clean": CLEAN,
    "semicolons": with_separator(";"),
    "tabs": with_separator("\t"),
    "spaces after commas": with_separator(", "),
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN[:-1],
    "title": "Survey, March\n\n" + CLEAN,
    "padded title that is a usual name": "Comments,,\n,,\n" + CLEAN,
    "title above unusual names": "Comments\n" + CLEAN.replace("text", "verbatim"),
    "sep line": "sep=;\n" + with_separator(";"),
    "empty rows": CLEAN.replace("\n2", "\n\n,,\n  \n2") + "\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "other names": CLEAN.replace("label,text", " Emotion ,Review Text"),
    "labels found by content": CLEAN.replace("label", "truth"),
    "no header": CLEAN.partition("\n")[2],
    "gzip": gzip.compress(CLEAN.encode()),
    "task": PAIRS,
    "task, gzip": gzip.compress(PAIRS.encode()),
    "task, crlf": PAIRS.replace("\n", "\r\n"),
    "task, title": "Gold data\n\n" + PAIRS,
    "task, header": "label\ttext\n" + PAIRS,
    "task, written with quotes": PAIRS.replace(TEXTS[1], '"She said ""never"" to me"'),
    "json lines": JSON,
    "json lines, bom and empty rows": "\ufeff" + JSON.replace("\n", "\r\n\r\n"),
}


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved, content):
    assert read_labelled(saved(content)) == (TEXTS, LABELS)


@pytest.mark.parametrize("form", ["clean", "semicolons", "gzip", "task", "json lines"])
def test_standard_input(monkeypatch, form):
    content = AS_SAVED[form]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content if form == "gzip" else content.encode())))
    assert read_texts(Source("-")) == TEXTS


@pytest.mark.parametrize("header", ["", "label\ttext\n"])
@pytest.mark.parametrize("labels", [["joy", "sad", "joy", "fear"], ["billing", "praise", "bug", "other"]])
def test_quotes_in_unquoted_tsv_are_text(saved, header, labels):
    texts = [
        '"It opens and never closes',
        "a lone\rCR and \u2028 and \x85 end no line",
        'but this closes"',
        '"All of it"',
    ]
    content = header + "".join(f"{label}\t{text}\n" for label, text in zip(labels, texts, strict=True))
    assert read_labelled(saved(content)) == (texts, labels)


@pytest.mark.parametrize("line", ["{label},{text}", "{text};{label}", '"{label}"\t"{text}"', "{label}\t{text}\t"])
def test_own_labels_with_no_header(saved, line):
    texts, labels = ["It will not start", "Thanks for the help", "The screen went black"], ["bug", "praise", "bug"]
    content = "\n".join(line.format(label=label, text=text) for label, text in zip(labels, texts, strict=True))
    assert read_labelled(saved(content)) == (texts, labels)


def test_the_shared_tasks_files(shared):
    folder = shared / "data" / "iest"
    lines = (folder / "test-text-labels.csv").read_bytes().decode().split("\n")[:-1]
    texts, labels = read_labelled(Source(folder / "test-text-labels.csv"))
    assert [f"{label}\t{text}" for label, text in zip(labels, texts, strict=True)] == lines
    trial = Source(folder / "trial-odd.csv", labels_file=folder / "trial-odd.labels")
    assert read_labelled(trial) == read_labelled(Source(folder / "dev.tsv"))


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", 'text\n"Well, no\n\nok, fine', ["text", '"Well, no', "", "ok, fine"]),
        ("a.txt", "sad, but true\njoy, at long last\n", ["sad, but true", "joy, at long last"]),
        ("a.csv", 'text\n"two\nlines"\n\n""\nyes, and no\n', ["two\nlines", "", "", "yes, and no"]),
        ("a.csv", 'text\n"Well" he said\nok,text\n', ['"Well" he said', "ok,text"]),
        ("a.csv", "The bus left without me.\nWe won\n", ["The bus left without me.", "We won"]),
        ("a.csv", "id,text\n1,\n2, \n3\n", ["", " ", ""]),
        ("a.csv", ",text\n0,hello\n", ["hello"]),
        ("a.csv", "id,tweet_text\n1,wow\n", ["wow"]),
        (
            "a.csv",
            "kind,words\ncomment,It broke on day one\npost,It works very well\n",
            ["It broke on day one", "It works very well"],
        ),
        ("a.csv", "id,text\n", []),
        ("export", "id,text,note\n1,short row\n2,another\n", ["short row", "another"]),
        pytest.param("export", f'text,id\n"{"a, " * 9000}",1\nb,2\n', ["a, " * 9000, "b"], id="long"),
        ("a.jsonl", '{"id": 1}\n{"text": null}\n{"text": 12}\n', ["", "", "12"]),
    ],
)
def test_every_row_keeps_its_text(saved, name, content, texts):
    assert read_texts(saved(content, name)) == texts


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("title,answer\nIt broke on day one,I want my money\n", {}, r"--text-column.*'title', 'answer'"),
        ("17,It broke on day one\n18,It works very well\n", {}, "add a header row"),
        ("who\tHow was your stay?\nAnn\tThe room was cold\n", {}, "--text-column"),
        (CLEAN, {"text_column": "body"}, r"no column named 'body'.*'id', 'label', 'text'"),
        ("text,text\na,b\n", {"text_column": "text"}, "several columns"),
        ("id,text\n1,a\n2,b, c\n", {}, "row 3: 3 cells"),
        ('id,text\n1,a\n2,"open\n3,b\n', {}, "row 3: .*quote"),
        (PAIRS * 5 + "no tab here\n", {}, "row 16: .*no tab"),
        ('{"text": "a"}\n{"text": \n', {}, "row 2: not JSON Lines"),
        ('{"text": ["a"]}\n', {}, "row 1: .*nested"),
        ("text\ncafé\n".encode("cp1252"), {}, "not UTF-8.*--encoding"),
        ("text\nab\n".encode("utf-16"), {}, "--encoding"),
        ("text\nab\n".encode("utf-16-le"), {}, "--encoding"),
        (b"text\n" + b"fine\n" * 5000 + b"\xe9\n", {}, "--encoding"),
        (CLEAN, {"encoding": "klingon"}, "--encoding klingon"),
        (CLEAN, {"sheet": "one"}, "--sheet"),
        (gzip.compress(CLEAN.encode())[:-12], {}, "damaged gzip"),
        (b"PK\x03\x04broken", {}, "xlsx"),
        (b"PAR1\x15broken", {}, "Parquet"),
        (b"\xd0\xcf\x11\xe0", {}, "old or password-protected"),
        ("", {}, "is empty"),
        ("id,text\n1,a\n2," + "a" * 100_001, {}, "row 3: .*limit is 100,000"),
        ("text\n" + "a" * 10_000_001, {}, "row 2: .*limit"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_refusal_names_the_cause(saved, content, options, message):
    with pytest.raises(UnspokenError, match=message):
        read_texts(saved(content, **options))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding(saved, encoding):
    assert read_texts(saved("id;text\r\n1;café\r\n".encode(encoding), encoding=encoding)) == ["café"]


def test_columns_by_flag(saved):
    source = saved("A,B,C\nx y z,one two three,bug\nz y x,four,praise\n", text_column="b", label_column="c")
    assert read_labelled(source) == (["one two three", "four"], ["bug", "praise"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("joy\tone\njoy\ttwo\n", "placeholder.*--labels"),
        ("label,text\njoy,one\n,two\n", "row 3: a text with no label"),
        ("id,text\n1,one\n", "--label-column"),
        ("class,category,text\na,b,one\n", "--label-column"),
    ],
)
def test_gold_labels_are_never_guessed(saved, content, message):
    with pytest.raises(UnspokenError, match=message):
        read_labelled(saved(content))


def test_a_file_of_labels(saved):
    labels = saved("sad\r\nfear\r\n\r\n", "gold.labels").path
    assert read_labelled(saved("joy\tone\njoy\ttwo\n", labels_file=labels)) == (["one", "two"], ["sad", "fear"])
    with pytest.raises(UnspokenError, match=r"2 labels, but .* 3 rows"):
        read_labelled(saved(PAIRS, labels_file=labels))


@pytest.mark.parametrize(
    ("name", "content", "labels"),
    [
        ("a.txt", "anger\n\njoy\n", ["anger", None, "joy"]),
        ("a.csv", "anger\nsad\njoy\n", LABELS),
        ("a.csv", "prediction\nanger\nsad\njoy\n", LABELS),
        ("a.csv", PAIRS, LABELS),
        ("a.csv", "label,text,prediction,unspoken_prediction\njoy,a,sad,fear\njoy,,sad,\n", ["fear", None]),
    ],
)
def test_predictions(saved, name, content, labels):
    assert read_predictions(saved(content, name).path) == labels


def test_contents_reuse_prefixed_predictions(saved):
    new = "unspoken_prediction,unspoken_confidence,unspoken_p_joy,unspoken_p_sad"
    contents = read_contents(
        saved(f"text,category,confidence,{new}\nhi,shoes,high,joy,0.75,0.75,0.25\n,hats,low,,,,\n")
    )
    assert (contents.texts, contents.labels) == (["hi", ""], None)
    first, second = contents.predictions.records()
    assert (first.label, first.confidence, first.probabilities) == ("joy", 0.75, {"joy": 0.75, "sad": 0.25})
    assert second.label is None


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_excel_sheets(tmp_path):
    table = [["Survey"], [], [None, "id", "Comment"], [None, 1, "first"], [], [None, 2, "=not a formula"]]
    one = workbook(tmp_path / "one.xlsx", notes=[["Exported on Monday"]], data=table)
    assert read_texts(Source(one)) == ["first", "=not a formula"]
    two = workbook(tmp_path / "two.xlsx", March=table, April=[["text"], ["a"], [], ["b"]])
    with pytest.raises(UnspokenError, match=r"--sheet.*'March', 'April'"):
        read_texts(Source(two))
    assert read_texts(Source(two, sheet="april")) == ["a", "", "b"]


@pytest.mark.parametrize("name", ["Prediction", "predicted", "y_pred", "Predicted Label"])
def test_the_gold_column_beside_predictions_is_not_taken_for_them(saved, name):
    content = f"label,text,{name},prediction_score\njoy,a,sad,0.5\nfear,b,fear,0.9\n"
    assert read_predictions(saved(content).path) == ["sad", "fear"]


@pytest.mark.parametrize("rows", ["joy,a,sad\nfear,b,anger\n", "bug,a,praise\npraise,b,praise\n"])
def test_two_columns_of_labels_need_a_name_for_the_predictions(saved, rows):
    with pytest.raises(UnspokenError, match="which column holds the predictions"):
        read_predictions(saved(f"label,text,guess\n{rows}").path)


def test_predictions_are_not_taken_for_gold(saved):
    with pytest.raises(UnspokenError, match="--label-column"):
        read_labelled(saved("text,Prediction\none,joy\ntwo,sad\n"))


def test_empty_lines_among_plain_texts_need_no_label(saved):
    labels = saved("sad\nfear\n", "gold.labels").path
    assert read_labelled(saved("one\n\ntwo\n\n", "a.txt", labels_file=labels)) == (["one", "two"], ["sad", "fear"])


def test_a_survey_question_heads_the_text_column(tmp_path):
    answers = ["ok", "The staff were very kind", "I waited for two hours", "N/A"]
    rows = "".join(f"00{number};North;{answer}\n" for number, answer in enumerate(answers))
    (tmp_path / "survey.csv").write_text(f"Resp ID;Region;What did you think of us?\n{rows}")
    assert read_texts(Source(tmp_path / "survey.csv")) == answers
