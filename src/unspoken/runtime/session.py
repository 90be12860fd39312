"""Running a folder's graph on windows, in batches, on all the threads allowed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path

import numpy as np
import onnxruntime

from unspoken.core.cpus import usable_cpus
from unspoken.core.errors import UnspokenError
from unspoken.core.model import Floats
from unspoken.runtime.windows import Window

FLOAT_GRAPH_FILE = "float.onnx"
INTEGER_GRAPH_FILE = "integer.onnx"
_PIECES_A_BATCH = {"cpu": 256, "cuda": 16_384}
Batch = dict[int, Window]  # by their place in the input


class Session:
    """Only windows of equal length share a batch, and each batch has one thread.

    With no padding, every sum is taken in the same order whatever else is in the batch. That matters in 8 bits, where
    a difference in the last place can round the other way and grow.
    """

    def __init__(self, folder: Path, *, threads: int | None, device: str) -> None:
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

    def run(self, output: str, windows: Iterable[Window]) -> Floats:
        """A row for each window. Full batches start while the later windows are still being made."""

        def run_batch(batch: Batch) -> tuple[list[int], Floats]:
            pieces, blank = zip(*batch.values(), strict=True)
            feed = {"pieces": np.array(pieces, dtype=np.int64), "blank": np.array(blank, dtype=np.int64)}
            return list(batch), self._session.run([output], feed)[0]

        batches = self._batches(windows)
        first = list(islice(batches, 2))
        threads = 1 if len(first) == 1 else self._threads or usable_cpus()
        pool = ThreadPoolExecutor(threads)
        try:
            rows, values = zip(*(map if threads == 1 else pool.map)(run_batch, chain(first, batches)), strict=True)
        finally:
            pool.shutdown(cancel_futures=True)
        return np.concatenate(values)[np.argsort(np.concatenate(rows))]

    def _batches(self, windows: Iterable[Window]) -> Iterator[Batch]:
        filling: dict[int, Batch] = defaultdict(dict)
        for row, window in enumerate(windows):
            length = len(window.pieces)
            filling[length][row] = window
            if len(filling[length]) * length >= self._budget:
                yield filling.pop(length)
        yield from filling.values()
