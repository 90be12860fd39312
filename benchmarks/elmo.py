"""ELMo at its published size, with random weights: its speed, and that the paper's whole network trains on it.

python benchmarks/elmo.py LABELLED_FILE [--texts N] [--train]
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
import torch

import unspoken
from unspoken.networks.elmo import ElmoShape
from unspoken.tables.read import read_labelled
from unspoken.tables.source import Source
from unspoken.text.tokens import paper_tokens
from unspoken.training.iiidyt.elmo import ElmoEmbedder


def write_random_elmo(folder: Path) -> None:
    shape = ElmoShape()
    cnn = {"embedding": {"dim": shape.character_width}, "filters": shape.filters, "n_highway": shape.highways}
    cnn |= {"activation": shape.activation, "max_characters_per_token": shape.characters_a_token}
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--texts", type=int, default=256)
    parser.add_argument("--train", action="store_true", help="also train the default recipe for an epoch, and predict")
    options = parser.parse_args()
    texts, labels = (column[: options.texts] for column in read_labelled(Source(options.file)))
    sentences = [paper_tokens(text) for text in texts]

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["UNSPOKEN_CACHE"] = scratch
        write_random_elmo(Path(scratch))
        for dtype in (torch.float32, torch.bfloat16):
            elmo = ElmoEmbedder(scratch, (), "cpu", dtype)
            weights = sum(weight.numel() for weight in elmo.network.parameters())
            start = time.perf_counter()
            tokens = sum(map(len, elmo.embed(sentences)))
            speed = tokens / (time.perf_counter() - start)
            print(f"{weights:,} weights, {dtype}, threads: {torch.get_num_threads()}, tokens a second: {speed:,.0f}")
        if options.train:
            settings = {"embedder": f"elmo:{scratch}", "epochs": 1}
            model = unspoken.train(texts, labels, Path(scratch) / "model", recipe="iiidyt", settings=settings)
            print((model.folder / "history.csv").read_text(), model.predict(texts[:1])[0], sep="")


if __name__ == "__main__":
    main()
