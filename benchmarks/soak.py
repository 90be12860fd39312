"""Many clients against `unspoken serve`: is every answer right, and does the server's memory stay flat?

    python -m benchmarks.soak --clients 64 --seconds 300

Starts its own server on a free loopback port, and stops it. No text is sent twice. The answers are checked against the
Python API after the server has stopped, which takes about as long again. Exits with 1 if a check fails.
"""

import argparse
import asyncio
import csv
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import count, islice
from pathlib import Path
from typing import IO

import numpy as np
import psutil

import unspoken

TOLERANCE = 1e-4
MOST_GROWTH = 0.05  # from the second quarter of the run to the last


class Load:
    """The clients. They speak HTTP over bare streams, because a full client would take the server's CPU."""

    def __init__(self, port: int, most_texts: int, record: IO[bytes]) -> None:
        with (Path(__file__).parents[1] / "examples" / "labelled.csv").open(encoding="utf-8") as file:
            examples = [row["text"] for row in csv.DictReader(file)]
        self._random = random.Random(0)
        self._texts = (f"{self._random.choice(examples)} {number:x}" for number in count())
        self._port, self._most_texts, self._record = port, most_texts, record
        self.outcomes: Counter[str] = Counter()
        self.latencies: list[float] = []

    async def client(self, until: float) -> None:
        try:
            async with asyncio.timeout(until - time.monotonic() + 60):
                reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
                while time.monotonic() < until:
                    await self._ask(reader, writer)
                writer.close()
        except (OSError, EOFError):
            self.outcomes["lost"] += 1

    async def _ask(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        body = json.dumps({"texts": list(islice(self._texts, self._random.randint(1, self._most_texts)))}).encode()
        started = time.monotonic()
        writer.write(b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        self.latencies.append(time.monotonic() - started)
        self.outcomes[status := head.split()[1].decode()] += 1
        if status == "200":
            self._record.write(b"[%b,%b]\n" % (body, answer))


async def run(load: Load, clients: int, seconds: float, server: psutil.Process) -> list[float]:
    """The server's resident megabytes, at 100 even steps."""
    until, memory = time.monotonic() + seconds, []
    async with asyncio.TaskGroup() as group:
        for _ in range(clients):
            group.create_task(load.client(until))
        for _ in range(100):
            await asyncio.sleep(seconds / 100)
            memory.append(server.memory_info().rss / 1e6)
    return memory


def check(record: IO[bytes], classifier: unspoken.Classifier) -> tuple[int, int, float]:
    """How many texts there were, how many got a wrong answer, and the seconds that the Python API took for them."""
    record.seek(0)
    total, wrong, seconds = 0, 0, 0.0
    while pairs := [json.loads(line) for line in islice(record, 1000)]:
        rows = [row for asked, got in pairs for row in zip(asked["texts"], got["predictions"], strict=True)]
        started = time.monotonic()
        expected = classifier.predict([text for text, _ in rows])
        seconds += time.monotonic() - started
        total += len(rows)
        for (_, got), right in zip(rows, expected, strict=True):
            gaps = [got["probabilities"][label] - value for label, value in right.probabilities.items()]
            gaps.append(got["confidence"] - right.confidence)
            wrong += got["label"] != right.label or not np.abs(gaps).max() <= TOLERANCE
    return total, wrong, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--texts", type=int, default=8, help="a request holds from one to this many")
    options = parser.parse_args()

    command = [sys.executable, "-m", "unspoken", "serve", "--port", "0", "--model", options.model]
    environment = os.environ | {"UNSPOKEN_API_KEY": ""}
    with tempfile.TemporaryFile() as record:
        with psutil.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
            try:
                if not (port := re.search(r"127\.0\.0\.1:(\d+)", line := server.stderr.readline())):
                    sys.exit(line)
                load, started = Load(int(port[1]), options.texts, record), time.monotonic()
                memory = asyncio.run(run(load, options.clients, options.seconds, server))
                seconds = time.monotonic() - started
                server.terminate()
                log = server.communicate(timeout=90)[1]
            finally:
                if server.poll() is None:
                    server.kill()
        texts, wrong, python_seconds = check(record, unspoken.load(options.model))

    quarters = [statistics.median(memory[start : start + 25]) for start in range(0, 100, 25)]
    flat = quarters[3] <= quarters[1] * (1 + MOST_GROWTH)
    passed = set(load.outcomes) == {"200"} and not wrong and flat and not log and server.returncode == 0
    result = {
        **vars(options),
        "outcomes": load.outcomes,
        "texts_checked": texts,
        "wrong": wrong,
        "texts_a_second": round(texts / seconds),
        "share_of_python_rate": round(python_seconds / seconds, 2),
        "latency_ms_p50_p99": [round(1000 * each) for each in np.percentile(load.latencies or [0], [50, 99])],
        "memory_mb_by_quarter": [round(each, 1) for each in quarters],
        "server_log": log,
        "passed": passed,
    }
    print(json.dumps(result, indent=2))
    sys.exit(not passed)


if __name__ == "__main__":
    main()
