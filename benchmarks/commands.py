"""Time and peak memory of each command, start-up included, at two sizes (Linux): python -m benchmarks.commands

A short text is an IEST tweet. A long one has seven more tweets after it, and its files have a tenth of the rows. Each
ends in its row's number, so no two are the same and no model was trained on one.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from functools import cache
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import NamedTuple

from recipes import sources
from recipes.sources import Row
from unspoken.loading import find_folder
from unspoken.tables.write import write_rows
from unspoken.text.blank import BLANK
from unspoken.text.masking import EMOTION_WORDS


class Job(NamedTuple):
    rows: int  # the usual number of short texts
    file: str
    arguments: str


FORMATS = ["csv", "csv.gz", "tsv", "jsonl", "parquet", "xlsx", "txt"]
JOBS = {
    "evaluate": Job(500, "in.csv", "evaluate {file} -m {model}"),
    "report": Job(500, "in.csv", "report {file} -m {model} --by group --time day -o out.html"),
    "explain": Job(10, "in.csv", "explain {file} -m {model}"),
    "mask": Job(2000, "unmasked.csv", "mask {file} -o out.csv"),
    "tokenize": Job(2000, "in.txt", "tokenize {file}"),
    "ensemble": Job(200, "in.csv", "ensemble {model} {twin} --dev {file} -o out"),
    "distill": Job(100, "in.csv", "distill {file} --teacher {model} --set epochs=1 -o out"),
    **{f"predict-{end}": Job(500, f"in.{end}", f"predict {{file}} -m {{model}} -o out.{end}") for end in FORMATS},
    "predict-task": Job(500, "task.csv", "predict {file} -m {model} -o out.labels"),
}


@cache
def public_texts(data: Path) -> tuple[list[Row], list[str]]:
    return sources.labelled(data / "iest/test-text-labels.csv"), sources.tweets(data, "emoji/train")


def write_input(path: Path, data: Path, count: int, more_tweets: int) -> None:
    labelled, unlabelled = public_texts(data)
    chance, rows = Random(0), []
    for number, (text, label) in enumerate(islice(cycle(labelled), count)):
        if path.stem == "unmasked":
            text = text.replace(BLANK, next(iter(EMOTION_WORDS[label])))
        text = " ".join([text, *chance.sample(unlabelled, more_tweets), str(number)])
        day = date(2024, 1, 1) + timedelta(chance.randrange(365))
        rows.append((str(number), str(day), chance.choice("ABCDE"), label, " ".join(text.split())))
    if path.suffix == ".txt":
        path.write_text("".join(f"{text}\n" for *_, text in rows), encoding="utf-8")
    elif path.stem == "task":
        path.write_text("".join(f"{label}\t{text}\n" for *_, label, text in rows), encoding="utf-8")
    else:
        write_rows(path, ["id", "day", "group", "label", "text"], rows)


def measure(arguments: list[str], folder: str) -> tuple[float, float]:
    """A command's seconds and peak megabytes."""
    command, log, start = [sys.executable, "-m", "unspoken", *arguments], Path(folder, "log"), time.perf_counter()
    with log.open("w") as errors:
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed: {log.read_text()}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--model", default="fast", help="it needs IEST's labels; `ensemble` joins it with a copy")
    names = [*JOBS, "predict"]
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of rows")
    options = parser.parse_args()
    jobs = {name: job for name, job in JOBS.items() if {name, name.partition("-")[0]} & set(options.only)}

    print("| command | texts | rows | seconds | peak MB | 10x rows | seconds | peak MB |\n|" + "---|" * 8, flush=True)
    # A child's peak starts at its parent's size, so this process leaves the files and the model to another.
    with tempfile.TemporaryDirectory() as scratch, get_context("spawn").Pool(1) as pool:
        model = pool.apply(find_folder, (options.model,)).resolve()
        twin = shutil.copytree(model, Path(scratch, "twin"))
        for name, job in jobs.items():
            words = [word.format(file=job.file, model=model, twin=twin) for word in job.arguments.split()]
            for kind, more_tweets, share in (("short", 0, 1), ("long", 7, 0.1)):
                usual, cells = max(1, round(job.rows * share * options.scale)), [name, kind]
                for count in (usual, 10 * usual):
                    with tempfile.TemporaryDirectory() as folder:
                        pool.apply(write_input, (Path(folder, job.file), options.data, count, more_tweets))
                        seconds, megabytes = measure(words, folder)
                    cells += [f"{count:,}", f"{seconds:.1f}", f"{megabytes:,.0f}"]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
