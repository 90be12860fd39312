"""AllenNLP's side of benchmarks/elmo.py, which starts it in its own environment with a folder and a thread count.

Each line of input is JSON: a batch size, and sentences as tokens. Their vectors go to vectors.npy in the folder, and
the answer is a line with the seconds that they took.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from allennlp.modules.elmo import Elmo, batch_to_ids


@torch.inference_mode()
def embed(elmo: Elmo, sentences: list[list[str]], size: int) -> list[torch.Tensor]:
    order = sorted(range(len(sentences)), key=lambda row: len(sentences[row]))
    vectors = {}
    for start in range(0, len(order), size):
        rows = order[start : start + size]
        for module in elmo.modules():
            if hasattr(module, "reset_states"):  # or a batch would start from where the last one ended
                module.reset_states()
        padded = elmo(batch_to_ids([sentences[row] for row in rows]))["elmo_representations"][0]
        vectors |= {row: each[: len(sentences[row])] for row, each in zip(rows, padded, strict=True)}
    return [vectors[row] for row in range(len(sentences))]


def main() -> None:
    folder = Path(sys.argv[1])
    torch.set_num_threads(int(sys.argv[2]))
    # Its mix of the layers starts as their plain mean.
    elmo = Elmo(str(folder / "options.json"), str(folder / "weights.hdf5"), num_output_representations=1).eval()
    for size, sentences in map(json.loads, sys.stdin):
        start = time.perf_counter()
        vectors = embed(elmo, sentences, size)
        seconds = time.perf_counter() - start
        np.save(folder / "vectors.npy", torch.cat(vectors).numpy())
        print(seconds, flush=True)


if __name__ == "__main__":
    main()
