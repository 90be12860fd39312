import io
import subprocess
import sys
from types import SimpleNamespace

from unspoken.cli import progress
from unspoken.cli.console import printable
from unspoken.cli.main import COMMANDS


def test_help_lists_every_command(cli):
    assert set(COMMANDS) <= set(cli("--help").stdout.split())


def test_predicting_imports_no_other_command():
    script = (
        "import sys, unspoken.cli.main as cli; cli.create_app('predict'); print(*sys.modules); "
        "import unspoken; [getattr(unspoken, name) for name in unspoken.__all__]"
    )
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    others = {f"unspoken.cli.{name}" for name in COMMANDS if name != "predict"}
    assert "unspoken.cli.predict" in imported
    assert not {*others, "unspoken.api", "unspoken.analysis", "unspoken.text.masking", "regex", "rich"} & {*imported}


def test_every_reader_says_what_it_left_out(cli, tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("Survey\nlabel,text,prediction\njoy,happy that it came,joy\nsad,it is gone,joy\n")
    for command in (["mask", file], ["evaluate", file, "--predictions", file]):
        result = cli(*command)
        assert result.exit_code == 0 and "Left out 1 title row" in result.stderr


def test_output_that_cannot_hold_a_character_spells_it(cli, monkeypatch, tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("label,text,prediction\n😍,one,😍\nno,two,no\n", encoding="utf-8")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stdout := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
        assert cli("evaluate", file, "--predictions", file).exit_code == 0
    assert rb"\U0001f60d" in stdout.buffer.getvalue()


def test_half_of_an_emoji_is_printable():
    assert printable("so \ud83d") == "so \ufffd"


def test_a_log_gets_a_line_now_and_then_with_the_time_left(monkeypatch, capsys):
    times = iter([0, 0, 20, 40, 50])
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(times)))
    with progress.progress() as on_progress:
        for done in (0, 10, 20, 25):
            on_progress("Training", done, 100)
    assert capsys.readouterr().err == "Training: 20 of 100, 0:02:40 left\n"


def test_a_terminal_gets_a_bar_and_keeps_its_output_apart(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress.progress() as on_progress:
        on_progress("[red]Training", 3, 100)
        print("output")
    out, err = capsys.readouterr()
    assert out == "output\n" and "[red]Training" in err
