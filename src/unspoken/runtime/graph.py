"""A BERT-style network's weights to the ONNX graphs that run it, without torch.

A graph takes `pieces` (B x T, never padded) and `blank` (B), and gives `logits` and `vectors`.
With 8-bit weights there are two graphs over one weights file: integer arithmetic for CPUs, floats for GPUs.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from unspoken.core.model import Floats
from unspoken.runtime.operators import Arithmetic, Operators, WeightsFile
from unspoken.runtime.session import FLOAT_GRAPH_FILE, INTEGER_GRAPH_FILE

SPANS_FILE = "spans.safetensors"
Tensors = Mapping[str, Floats]
_WORD_HEADS = {
    "encoder.lm_head.dense": "encoder.lm_head.layer_norm",
    "encoder.cls.predictions.transform.dense": "encoder.cls.predictions.transform.LayerNorm",
}


def can_build(config: Mapping[str, Any]) -> bool:
    return (
        config["model_type"] in ("bert", "roberta", "xlm-roberta", "camembert")
        and config["hidden_act"] == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def write_graphs(
    folder: Path, config: Mapping[str, Any], weights: Tensors, spans: Tensors | None, blank_layers: int
) -> None:
    """`config` is the base's config.json. `weights` and `blank_layers` are those of a `ClozeNetwork`.

    With `spans`, the measured range of each linear layer's inputs, the weights are stored in 8 bits.
    """
    graphs: dict[str, Arithmetic] = {FLOAT_GRAPH_FILE: "float"}
    if spans:
        graphs = {FLOAT_GRAPH_FILE: "unpacked", INTEGER_GRAPH_FILE: "integer"}
    file = WeightsFile(folder)
    for name, arithmetic in graphs.items():
        (folder / name).write_bytes(_build(Operators(file, arithmetic), config, weights, spans, blank_layers))


def _build(
    op: Operators, config: Mapping[str, Any], weights: Tensors, spans: Tensors | None, blank_layers: int
) -> bytes:
    width, heads, layers = config["hidden_size"], config["num_attention_heads"], config["num_hidden_layers"]
    epsilon = config["layer_norm_eps"]
    root = next(name for name in weights if name.endswith("word_embeddings.weight")).partition("embeddings.")[0]

    def pair(name: str) -> tuple[Floats, Floats]:
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    def norm(name: str, x: str) -> str:
        return op("LayerNormalization", x, *pair(name), epsilon=epsilon)

    def linear(x: str, *names: str) -> list[str]:
        return op.linear(x, {name: pair(name) for name in names}, spans[names[-1]] if spans else None)

    def add_and_norm(block: str, x: str, skip: str) -> str:
        return norm(f"{block}.LayerNorm", op("Add", *linear(x, f"{block}.dense"), skip))

    def parts_of(layer: str, *parts: str) -> list[str]:
        return [f"{layer}.attention.self.{part}" for part in parts]

    def through(layer: str, x: str, *query_key_value: str) -> str:
        mixed = op("Attention", *query_key_value, q_num_heads=heads, kv_num_heads=heads)
        x = add_and_norm(f"{layer}.attention.output", mixed, x)
        return add_and_norm(f"{layer}.output", op("Gelu", *linear(x, f"{layer}.intermediate.dense")), x)

    def at_blank(x: str) -> str:  # B x T x H to B x 1 x H
        return op("GatherND", x, op("Reshape", "blank", np.array([-1, 1, 1])), batch_dims=1)

    first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    places = weights[f"{root}embeddings.position_embeddings.weight"][first:]
    places = places + weights[f"{root}embeddings.token_type_embeddings.weight"][0]
    places_used = op("Slice", op.store("places", places), np.array([0]), op("Shape", "pieces", start=1))
    x = op.lookup("words", weights[f"{root}embeddings.word_embeddings.weight"], "pieces")
    x = norm(f"{root}embeddings.LayerNorm", op("Add", x, places_used))

    names = [f"{root}encoder.layer.{index}" for index in range(layers)]
    for layer in names[:-blank_layers]:
        x = through(layer, x, *linear(x, *parts_of(layer, "query", "key", "value")))
    context = iter(linear(x, *(part for layer in names[-blank_layers:] for part in parts_of(layer, "key", "value"))))
    x = at_blank(x)
    for layer in names[-blank_layers:]:
        x = through(layer, x, *linear(x, *parts_of(layer, "query")), next(context), next(context))

    x = op("Reshape", x, np.array([-1, width]))
    for dense, layer_norm in _WORD_HEADS.items():
        if f"{dense}.weight" in weights:
            x = norm(layer_norm, op("Gelu", op("Gemm", x, *pair(dense), transB=1)))
    outputs = {"logits": op("Gemm", x, *pair("head"), transB=1), "vectors": x}
    return op.finish({"pieces": (TensorProto.INT64, ["B", "T"]), "blank": (TensorProto.INT64, ["B"])}, outputs)
