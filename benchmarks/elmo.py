"""ELMo at its published size, with random weights, in turns with AllenNLP's: python -m benchmarks.elmo

Both go from the same tokens to the mean of the layers, on new tweets in each round. Ours encodes a distinct token once,
on the clock; AllenNLP is given no vocabulary in advance. Exits with 1 if the float32 vectors differ.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import torch

import unspoken
from recipes import sources
from unspoken.core.cpus import usable_cpus
from unspoken.networks.elmo import ElmoShape
from unspoken.text.tokens import paper_tokens
from unspoken.training.iiidyt.elmo import ElmoEmbedder

TOLERANCE = 1e-4
WARM_UP = [["Hi"]]
Sentences = list[list[str]]
Timed = tuple[float, np.ndarray]  # seconds, and a vector for each token


def write_random_elmo(folder: Path) -> None:
    shape = ElmoShape()
    cnn = {"embedding": {"dim": shape.character_width}, "filters": shape.filters, "n_highway": shape.highways}
    cnn |= {"activation": shape.activation, "max_characters_per_token": shape.characters_a_token, "n_characters": 262}
    lstm: dict[str, float] = {"projection_dim": shape.width, "dim": shape.cell_width, "n_layers": shape.layers}
    lstm |= {"cell_clip": shape.cell_clip, "proj_clip": shape.output_clip, "use_skip_connections": True}
    (folder / "options.json").write_text(json.dumps({"char_cnn": cnn, "lstm": lstm}))

    features, width, cell = sum(count for _, count in shape.filters), shape.width, shape.cell_width
    sizes: dict[str, tuple[int, ...]] = {"char_embed": (261, shape.character_width)}
    sizes |= {"CNN_proj/W_proj": (features, width), "CNN_proj/b_proj": (width,)}
    for index, (span, count) in enumerate(shape.filters):
        sizes |= {f"CNN/W_cnn_{index}": (1, span, shape.character_width, count), f"CNN/b_cnn_{index}": (count,)}
    for index in range(shape.highways):
        for part in ("transform", "carry"):
            sizes |= {f"CNN_high_{index}/W_{part}": (features, features), f"CNN_high_{index}/b_{part}": (features,)}
    for direction, layer in np.ndindex(2, shape.layers):
        group = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
        sizes |= {f"{group}/W_0": (2 * width, 4 * cell), f"{group}/B": (4 * cell,), f"{group}/W_P_0": (cell, width)}
    random = np.random.default_rng(0)
    with h5py.File(folder / "weights.hdf5", "w") as file:
        for key, size in sizes.items():
            file[key] = (random.random(size, dtype=np.float32) - 0.5) / 10


def ours(elmo: ElmoEmbedder, sentences: Sentences) -> Timed:
    start = time.perf_counter()
    vectors = elmo.embed(sentences)
    return time.perf_counter() - start, torch.cat(vectors).float().numpy()


@contextmanager
def allennlp(folder: Path, options: argparse.Namespace, sample: Sentences) -> Iterator[Callable[[Sentences], Timed]]:
    """The peer, at the batch size with which it is fastest on `sample`."""
    command = [options.allennlp, "-I", Path(__file__).with_name("elmo_allennlp.py"), folder, str(options.threads)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def embed(size: int, sentences: Sentences) -> Timed:
            print(json.dumps([size, sentences]), file=peer.stdin, flush=True)
            if not (seconds := peer.stdout.readline()):
                sys.exit("AllenNLP stopped.")
            return float(seconds), np.load(folder / "vectors.npy")

        embed(1, WARM_UP)
        times = {size: round(embed(size, sample)[0], 2) for size in options.batch_sizes}
        print(f"AllenNLP's seconds at each batch size: {times}", flush=True)
        yield partial(embed, min(times, key=times.get))


def side_by_side(folder: Path, options: argparse.Namespace, texts: list[str]) -> None:
    # A round is a stretch of the sorted tweets, so the peer pads as little as it would in a large file.
    sentences = sorted(map(paper_tokens, texts), key=len)
    part = len(sentences) // options.rounds
    turns = [sentences[turn * part + (part - options.texts) // 2 :][: options.texts] for turn in range(options.rounds)]
    types = ("float32", "bfloat16")
    ways = {name: partial(ours, ElmoEmbedder(str(folder), (), "cpu", getattr(torch, name))) for name in types}
    for way in ways.values():
        way(WARM_UP)
    with ExitStack() as stack:
        if options.allennlp:
            ways["AllenNLP"] = stack.enter_context(allennlp(folder, options, turns[0]))
        rounds = [{name: way(turn) for name, way in ways.items()} for turn in turns]

    base = "AllenNLP" if options.allennlp else "float32"
    gaps = {name: np.max([np.abs(each[name][1] - each[base][1]).max() for each in rounds]) for name in ways}
    print(f"Medians of {options.rounds} rounds of {options.texts} tweets. Threads: {options.threads}.\n")
    print(f"| ELMo | tokens a second | against {base} | largest difference |\n|---|---|---|---|")
    for name in ways:
        rate = statistics.median(len(each[name][1]) / each[name][0] for each in rounds)
        ratio = statistics.median(each[base][0] / each[name][0] for each in rounds)
        print(f"| {'ours, ' if name in types else ''}{name} | {rate:,.0f} | {ratio:.2f} | {gaps[name]:.1e} |")
    if not gaps["float32"] <= TOLERANCE:
        sys.exit(f"The float32 vectors differ by more than {TOLERANCE}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--allennlp", metavar="PYTHON", help="the Python of an environment that has AllenNLP 2.10")
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[32, 64, 128], help="to try for AllenNLP")
    parser.add_argument("--threads", type=int, default=usable_cpus())
    parser.add_argument("--texts", type=int, default=128, help="in each round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--train", action="store_true", help="also train the paper's network for an epoch, and predict")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    rows = dict(sources.labelled(options.data / "iest/dev.tsv"))
    if options.rounds * options.texts > len(rows):
        parser.error(f"there are only {len(rows):,} tweets")

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UNSPOKEN_CACHE"] = scratch
        write_random_elmo(Path(scratch))
        side_by_side(Path(scratch), options, list(rows))
        if options.train:
            texts, labels = zip(*list(rows.items())[: options.texts], strict=True)
            settings = {"embedder": f"elmo:{scratch}", "epochs": 1}
            model = unspoken.train(texts, labels, Path(scratch) / "model", recipe="iiidyt", settings=settings)
            print((model.folder / "history.csv").read_text(), model.predict(texts[:1])[0], sep="")


if __name__ == "__main__":
    main()
