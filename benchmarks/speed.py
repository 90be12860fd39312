"""Our models and their peers, from strings to labels, in turns on the same texts: python -m benchmarks.speed

Each has a process of its own, so that its peak memory can be read (Linux only).
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random

import unspoken
from benchmarks import peers
from benchmarks.baselines import tfidf
from recipes import sources
from recipes.gold import gold_rows
from unspoken.core.cpus import usable_cpus
from unspoken.tables.write import write_rows
from unspoken.text.blank import BLANK
from unspoken.text.wording import plain_wording

CONTENDERS = ["fast", "accurate", "DistilRoBERTa int8", "RoBERTa int8", "DistilRoBERTa pipeline", "TF-IDF"]
RATIOS = [("fast", "DistilRoBERTa int8"), ("fast", "DistilRoBERTa pipeline"), ("accurate", "RoBERTa int8")]
_chosen = {}  # in a contender's process: the function that it is timed on


def process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, mp_context=get_context("spawn"))


def seconds(function: object, *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def worded_for(name: str, texts: list[str]) -> list[str]:
    """The task's long placeholders would slow a peer down, so they are shortened for it, off the clock."""
    if "RoBERTa" not in name:
        return texts
    return [plain_wording(text, spell_emoji=False).replace(BLANK, "<mask>") for text in texts]


def set_up(name: str, options: argparse.Namespace, texts: list[str]) -> str:
    """Load a contender, and choose the settings with which it is fastest on `texts`."""
    if name == "TF-IDF":
        choose = tfidf([row for rows in gold_rows(options.data)[:3] for row in rows])
        ways = {"": partial(choose, labels=unspoken.load().labels)}
    elif " " in name:
        base, way = name.split()
        ways = getattr(peers, way)(options.runs / base, options.threads)
    else:
        ways = {"": unspoken.load(name, threads=options.threads).predict}
    texts, times = worded_for(name, texts), {}
    for setting, way in ways.items():
        way(texts[:8])
        times[setting] = seconds(way, texts)
    best = min(times, key=times.get)
    _chosen["way"] = ways[best]
    ways[best](texts[:8])
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak of the settings that lost
    return best


def rate(name: str, texts: list[str]) -> float:
    return len(texts) / seconds(_chosen["way"], worded_for(name, texts))


def peak_megabytes() -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) // 1000


def side_by_side(options: argparse.Namespace) -> dict:
    sets = sources.measuring_sets(options.data)
    plain = sets["ISEAR"] + sets["corpus"] + sources.goemotions(options.data, "dev")[:2000]
    kinds = {"tweets": sets["IEST"], "plain texts": plain}
    texts = {kind: list(dict.fromkeys(text for text, _ in Random(0).sample(r, len(r)))) for kind, r in kinds.items()}
    workers = {name: process() for name in CONTENDERS}
    results = {
        name: {"settings": worker.submit(set_up, name, options, texts["tweets"][-160:]).result()}
        for name, worker in workers.items()
    }
    for kind, pool in texts.items():
        turns = [pool[turn * options.texts :][: options.texts] for turn in range(options.rounds)]
        rates = [{name: worker.submit(rate, name, turn).result() for name, worker in workers.items()} for turn in turns]
        for name in CONTENDERS:
            results[name][f"{kind} a second"] = round(statistics.median(turn[name] for turn in rates))
        for ours, peer in RATIOS:
            ratio = statistics.median(turn[ours] / turn[peer] for turn in rates)
            results.setdefault(f"{ours} against {peer}", {})[kind] = round(ratio, 2)
    for name, worker in workers.items():
        results[name]["peak MB"] = worker.submit(peak_megabytes).result()
        worker.shutdown()
    return results


def interfaces(options: argparse.Namespace) -> dict:
    run = partial(subprocess.run, check=True, capture_output=True)
    predict = [sys.executable, "-m", "unspoken", "predict", "--threads", str(options.threads)]
    texts = list(dict.fromkeys(sources.tweets(options.data, "emoji/train")))[: options.file_rows]
    with tempfile.TemporaryDirectory() as folder:
        write_rows(Path(folder, "in.csv"), ["id", "text"], ((str(row), text) for row, text in enumerate(texts)))
        command = seconds(run, [*predict, f"{folder}/in.csv", "-o", f"{folder}/out.csv"])
    python = seconds(unspoken.load(threads=options.threads).predict, texts)

    script = f"from transformers import pipeline; pipeline('text-classification', '{options.runs}/DistilRoBERTa')('Hi')"
    starts = [
        (seconds(run, [*predict, "--text", "Hi"]), seconds(run, [sys.executable, "-c", script])) for _ in range(3)
    ]
    ours, theirs = map(statistics.median, zip(*starts, strict=True))

    load = [sys.executable, "-m", "benchmarks.soak", "--clients", "16", "--seconds", "8", "--texts"]
    http = {
        f"up to {most} texts a request": json.loads(subprocess.run([*load, most], stdout=subprocess.PIPE).stdout)
        for most in ("1", "16")
    }
    return {
        "CLI against Python": {"rows": len(texts), "ratio": round(python / command, 2)},
        "HTTP against Python": {name: result["share_of_python_rate"] for name, result in http.items()},
        "cold start": {"ours": round(ours, 2), "pipeline": round(theirs, 2), "ratio": round(theirs / ours, 1)},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--runs", type=Path, default=Path("runs"), help="where the peers' files are kept")
    parser.add_argument("--threads", type=int, default=usable_cpus())
    parser.add_argument("--texts", type=int, default=1000, help="in each round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--file-rows", type=int, default=40_000)
    parser.add_argument("--parts", nargs="*", default=["side_by_side", "interfaces"])
    options = parser.parse_args()
    for name in peers.BASES:
        if not (options.runs / name / "ready").exists():
            with process() as worker:
                worker.submit(peers.prepare, name, options.runs / name).result()
    for part in (side_by_side, interfaces):
        if part.__name__ in options.parts:
            results = part(options)
            (options.runs / f"{part.__name__}.json").write_text(json.dumps(results))
            for name, result in results.items():
                print(f"{name}: {json.dumps(result)}", flush=True)


if __name__ == "__main__":
    main()
