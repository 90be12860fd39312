"""An adapter: the weights that training changed, by their names in the network."""

from collections.abc import Mapping

import numpy as np

from unspoken.core.model import Floats

ADAPTER_FILE = "adapter.safetensors"
LORA_SCALE = 2  # alpha over rank
_DOWN, _UP = ".lora_A.default.weight", ".lora_B.default.weight"


def merge(base: Mapping[str, Floats], adapter: Mapping[str, Floats]) -> dict[str, Floats]:
    """The base's weights with each low-rank pair added in, and each whole weight put in place."""
    merged = dict(base)
    for name, weight in adapter.items():
        layer = name.removesuffix(_DOWN)
        if name.endswith(_DOWN):
            # In double precision, so that every machine rounds the sum to the same integers later.
            change = adapter[layer + _UP].astype(np.float64) @ weight.astype(np.float64)
            merged[f"{layer}.weight"] = (base[f"{layer}.weight"] + LORA_SCALE * change).astype(np.float32)
        elif not name.endswith(_UP):
            merged[name] = weight.astype(np.float32)
    return merged
