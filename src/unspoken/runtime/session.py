"""Running a folder's graph on windows, in batches, on all the threads allowed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from unspoken.core.errors import UnspokenError
from unspoken.core.model import Floats
from unspoken.runtime.windows import Window

FLOAT_GRAPH_FILE = "float.onnx"
INTEGER_GRAPH_FILE = "integer.onnx"
_PIECES_A_BATCH = {"cpu": 256, "cuda": 16_384}


class Session:
    """Only windows of equal length share a batch, and each batch has one thread.

    With no padding, every sum is taken in the same order whatever else is in the batch. That matters in 8 bits, where
    a difference in the last place can round the other way and grow.
    """

    def __init__(self, folder: Path, *, threads: int, device: str) -> None:
        self._threads, self._budget = threads, _PIECES_A_BATCH[device]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        options.log_severity_level = 4
        integer = device == "cpu" and (folder / INTEGER_GRAPH_FILE).exists()
        provider = "CUDAExecutionProvider" if device == "cuda" else "CPUExecutionProvider"
        if provider not in onnxruntime.get_available_providers():
            raise UnspokenError("Cannot use CUDA: this ONNX Runtime is for CPUs. Replace it with onnxruntime-gpu.")
        if device == "cuda":
            onnxruntime.preload_dlls()
        self._session = onnxruntime.InferenceSession(
            folder / (INTEGER_GRAPH_FILE if integer else FLOAT_GRAPH_FILE),
            options,
            providers=[(provider, {"use_tf32": 0} if device == "cuda" else {})],
            enable_fallback=False,
            disabled_optimizers=["SkipLayerNormFusion"] if device == "cpu" else [],  # slower than its two parts
        )
        if provider not in self._session.get_providers():
            raise UnspokenError("Cannot use CUDA: ONNX Runtime found no working GPU, CUDA library or cuDNN.")

    def run(self, output: str, windows: list[Window]) -> Floats:
        def run_batch(rows: list[int]) -> Floats:
            pieces, blank = zip(*(windows[row] for row in rows), strict=True)
            feed = {"pieces": np.array(pieces, dtype=np.int64), "blank": np.array(blank, dtype=np.int64)}
            return self._session.run([output], feed)[0]

        batches = list(self._batches(len(window.pieces) for window in windows))
        if len(batches) == 1:
            return run_batch(batches[0])
        with ThreadPoolExecutor(self._threads) as pool:
            results = np.concatenate(list(pool.map(run_batch, batches)))
        return results[np.argsort(np.concatenate(batches))]

    def _batches(self, lengths: Iterable[int]) -> Iterator[list[int]]:
        by_length = defaultdict(list)
        for row, length in enumerate(lengths):
            by_length[length].append(row)
        for length, rows in sorted(by_length.items(), reverse=True):
            size = max(1, self._budget // length)
            yield from (rows[start : start + size] for start in range(0, len(rows), size))
