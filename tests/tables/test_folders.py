import ipaddress
import os
import subprocess
import sys
import time

import psutil
import pytest

from unspoken.tables.write import write_rows


def make_folder(folder, names, rows):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_rows(folder / name, ["id", "text"], ((f"0{row}", f"a gift {name} {row % 500}") for row in range(rows)))
    return folder


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_each_file_of_a_folder_is_labelled_as_it_would_be_alone(cli, tiny_model, tmp_path):
    folder = make_folder(tmp_path / "in", ["a.csv", "day=2/b.parquet"], 3)
    (folder / "_SUCCESS").touch()
    (folder / "README.md").write_text("About these files")
    result = cli("predict", folder, "-o", tmp_path / "out", "-m", tiny_model, "--format", "csv")
    assert "README.md" in result.stderr and "Wrote 6 rows" in result.stderr
    assert files_in(tmp_path / "out") == {
        "a.csv": cli("predict", folder / "a.csv", "-m", tiny_model).stdout.encode(),
        "day=2/b.csv": cli("predict", folder / "day=2/b.parquet", "-m", tiny_model).stdout.encode(),
    }
    assert "not an empty folder" in cli("predict", folder, "-o", tmp_path / "out", "-m", tiny_model).stderr
    assert "inside the input" in cli("predict", folder, "-o", folder / "out", "-m", tiny_model).stderr


def test_a_bad_file_holds_back_the_folder_and_the_rest_is_not_scored_again(cli, tiny_model, tmp_path):
    folder = make_folder(tmp_path / "in", ["a.csv"], 3)
    (folder / "b.csv").write_text("id,text\n1,one,two\n")
    command = ("predict", folder, "-o", tmp_path / "out", "-m", tiny_model)
    assert "b.csv, row 2" in cli(*command).stderr
    assert not (tmp_path / "out").exists()
    (folder / "b.csv").write_text("id,text\n1,one\n")
    assert "had labelled 3 rows" in cli(*command).stderr
    assert sorted(each.name for each in tmp_path.iterdir()) == ["in", "out"]


def test_ray_stays_on_loopback_and_equals_one_machine_when_a_worker_is_killed(cli, tiny_model, tmp_path):
    pytest.importorskip("ray")
    folder = make_folder(tmp_path / "in", ["a.parquet", "b.csv", "c.parquet"], 20_000)
    command = ["predict", folder, "-m", tiny_model, "--threads", "1", "-o"]
    job = subprocess.Popen(
        [sys.executable, "-m", "unspoken", *command, tmp_path / "ray", "--ray", "local"],
        env={**os.environ, "HOME": str(tmp_path)},
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        journals = tmp_path / ".ray.parts" / "progress"
        deadline = time.monotonic() + 300
        while not any(path.stat().st_size > 200_000 for path in journals.glob("*")):
            assert job.poll() is None and time.monotonic() < deadline
            time.sleep(0.005)
        family = psutil.Process(job.pid).children(recursive=True)
        commands = {process: process.as_dict(["cmdline"])["cmdline"] or [""] for process in family}
        for process, words in commands.items():
            if words[0].startswith("ray::MapWorker"):
                process.kill()
        sockets = [each for each in psutil.net_connections() if each.pid in {process.pid for process in family}]
        stderr = job.communicate(timeout=300)[1]
    finally:
        job.kill()

    assert job.returncode == 0 and "Resumed" in stderr and "Traceback" not in stderr, stderr
    assert sockets and all(ipaddress.ip_address(each.laddr.ip.removeprefix("::ffff:")).is_loopback for each in sockets)
    assert not any(word.endswith("dashboard.py") for words in commands.values() for word in words)
    assert cli(*command, tmp_path / "alone").exit_code == 0
    assert files_in(tmp_path / "ray") == files_in(tmp_path / "alone")
