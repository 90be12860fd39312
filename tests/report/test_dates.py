import pytest

from unspoken import UnspokenError
from unspoken.tables.dates import read_dates


def days(*cells, order=None):
    return [str(day) for day in read_dates(cells, range(2, len(cells) + 2), "posts", order).astype("datetime64[D]")]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-02-01",
        " 2024-02-01 23:59:59.5 ",
        "2024-02-01T23:30:00-08:00",
        "2024-02-01 10:00:00 UTC",
        "2024/2/1 9:05",
        "20240201",
        "2024-02",
        "1 February 2024",
        "01-Feb-2024",
        "Feb 1, 2024 3:04 PM",
        "Thu Feb 01 20:19:24 +0000 2024",
        "Thu, 01 Feb 2024 20:19:24 GMT",
        "1706788800",
        "1706788800000",
    ],
)
def test_usual_ways_to_write_a_date(cell):
    assert days(cell, " ") == ["2024-02-01", "NaT"]


def test_the_whole_column_settles_the_order():
    assert days("01/02/2024", "13/02/2024 1:15 PM") == ["2024-02-01", "2024-02-13"]
    assert days("01/02/2024", "2/13/2024") == ["2024-01-02", "2024-02-13"]
    assert days("03.03.2024") == ["2024-03-03"]


@pytest.mark.parametrize("cell", ["01/02/2024", "1.2.2024 10:00", "13/02/24"])
def test_an_ambiguous_date_is_never_guessed(cell):
    with pytest.raises(UnspokenError, match="--date-order dmy for 2024-02-"):
        days(cell)
    assert days(cell, order="dmy")[0].startswith("2024-02")


@pytest.mark.parametrize("cell", ["soon", "45321", "3 March", "10:30", "2024/13/01", "02/14/2024", "01 02 2024"])
def test_what_is_no_date_is_refused_with_its_row(cell):
    with pytest.raises(UnspokenError, match="row 3: cannot read"):
        days("13/02/2024", cell)
