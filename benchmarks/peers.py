"""The architectures of the most used emotion classifiers, with a fresh head, in each way of running them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

BASES = {"DistilRoBERTa": "distilbert/distilroberta-base", "RoBERTa": "FacebookAI/roberta-base"}
Ways = dict[str, Callable[[list[str]], list]]  # settings to try, each as a function from texts to labels


def prepare(name: str, folder: Path) -> None:
    """Save the model for the pipeline, and as an ONNX graph with ONNX Runtime's fusions and dynamic int8."""
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = AutoModelForSequenceClassification.from_pretrained(BASES[name], num_labels=7, attn_implementation="eager")
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(BASES[name]).save_pretrained(folder)
    names, graph = ["input_ids", "attention_mask"], str(folder / "float.onnx")
    example = torch.full((2, 8), 9), (torch.arange(8) < torch.tensor([[8], [5]])).long()
    axes = {name: {0: "batch", 1: "length"} for name in names}
    torch.onnx.export(model.eval(), example, graph, input_names=names, dynamic_axes=axes, dynamo=False)
    optimize_model(graph, "bert", num_heads=12, hidden_size=768).save_model_to_file(str(folder / "fused.onnx"))
    for form in ("float", "fused"):
        options = {"DefaultTensorType": 1}
        quantize_dynamic(folder / f"{form}.onnx", folder / f"{form}-int8.onnx", extra_options=options)
    (folder / "ready").touch()


def pipeline(folder: Path, threads: int) -> Ways:
    import torch
    import transformers

    torch.set_num_threads(threads)
    classify = transformers.pipeline("text-classification", str(folder), device="cpu")
    return {f"batch {size}": partial(classify, batch_size=size, truncation=True) for size in (1, 8, 32)}


def int8(folder: Path, threads: int) -> Ways:
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(512)
    held = {}

    def classify(form: str, workers: int, size: int, texts: list[str]) -> list[int]:
        if (form, workers) not in held:
            held.clear()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = threads // workers
            held[form, workers] = onnxruntime.InferenceSession(folder / f"{form}-int8.onnx", options)
        encoded = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
        order = np.argsort([len(ids) for ids in encoded])

        def run(rows: np.ndarray) -> np.ndarray:
            ids = np.array([encoded[row] + [1] * (len(encoded[rows[-1]]) - len(encoded[row])) for row in rows])
            feed = {"input_ids": ids, "attention_mask": (ids != 1).astype(np.int64)}
            return held[form, workers].run(None, feed)[0].argmax(axis=1)

        with ThreadPoolExecutor(workers) as pool:
            labels = np.concatenate(list(pool.map(run, np.split(order, range(size, len(order), size)))))
        return labels[np.argsort(order)].tolist()

    return {
        f"{form} graph, {workers} at a time, batch {size}": partial(classify, form, workers, size)
        for form in ("float", "fused")
        for workers in sorted({1, threads})
        for size in (4, 16)
    }
