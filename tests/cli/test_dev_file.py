import openpyxl
import pytest

from unspoken import UnspokenError
from unspoken.cli.training_options import read_dev
from unspoken.tables.source import Source

TRAINING = Source("train.csv", text_column="answer", label_column="coded")
ROWS = (["one", "two"], ["joy", "sad"])


@pytest.mark.parametrize(
    "content",
    [
        "text,label,Answer,Coded\nx,fear,one,joy\ny,anger,two,sad\n",
        "joy\tone\nsad\ttwo\n",
        "answer,label\none,joy\ntwo,sad\n",
    ],
)
def test_the_training_files_column_names_apply_where_the_dev_file_has_them(tmp_path, content):
    (tmp_path / "dev.csv").write_text(content)
    assert read_dev(TRAINING, tmp_path / "dev.csv", None, None) == ROWS


def test_placeholder_labels_point_to_the_dev_files_own_flag(tmp_path):
    (tmp_path / "dev.csv").write_text("joy\tone\njoy\ttwo\n")
    with pytest.raises(UnspokenError, match="with --dev-labels FILE"):
        read_dev(TRAINING, tmp_path / "dev.csv", None, None)


def test_a_sheet_of_dev_rows(tmp_path):
    book = openpyxl.Workbook()
    for name, rows in {"train": [("x", "fear")], "dev": zip(*ROWS, strict=True)}.items():
        sheet = book.create_sheet(name)
        for row in [("answer", "coded"), *rows]:
            sheet.append(row)
    book.save(tmp_path / "rows.xlsx")
    with pytest.raises(UnspokenError, match="with --dev-sheet"):
        read_dev(TRAINING, tmp_path / "rows.xlsx", None, None)
    assert read_dev(TRAINING, tmp_path / "rows.xlsx", None, "dev") == ROWS
