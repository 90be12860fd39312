"""Peak memory of `unspoken predict` on files of distinct rows. Linux and macOS.

python -m benchmarks.memory --model fast
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from multiprocessing import get_context
from pathlib import Path

POSTS = Path(__file__).parents[1] / "examples" / "posts.csv"


def distinct_rows(count: int, words: int) -> Iterator[tuple[str, str]]:
    with POSTS.open(encoding="utf-8", newline="") as file:
        vocabulary = [word for row in csv.DictReader(file) for word in row["text"].split()]
    chance = random.Random(0)
    for number in range(count):
        yield f"{number:09}", f"{' '.join(chance.choices(vocabulary, k=words))} {number}"


def write_input(path: Path, count: int, words: int) -> None:
    from unspoken.tables.write import write_rows

    write_rows(path, ["id", "text"], distinct_rows(count, words))


def count_rows(path: Path) -> int:
    from unspoken.tables.read import stream_texts
    from unspoken.tables.source import Source

    return sum(1 for _ in stream_texts(Source(path)))


def peak_megabytes(*arguments: str | Path) -> float:
    process = subprocess.Popen([sys.executable, "-m", "unspoken", "predict", *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("predict failed")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--words", type=int, default=20, help="in each text")
    parser.add_argument("--format", default="csv", choices=["csv", "jsonl", "parquet"])
    options = parser.parse_args()

    print("| rows in | rows out | peak resident MB |\n|---|---|---|", flush=True)
    # A child's peak starts at its parent's size, so this process leaves the files to another.
    with tempfile.TemporaryDirectory() as folder, get_context("spawn").Pool(1) as pool:
        source, out = (Path(folder) / f"{name}.{options.format}" for name in ("in", "out"))
        for count in options.rows:
            pool.apply(write_input, (source, count, options.words))
            peak = peak_megabytes(source, "-o", out, "--model", options.model)
            print(f"| {count:,} | {pool.apply(count_rows, (out,)):,} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
