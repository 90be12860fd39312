"""A trained cloze network to the files that the runtime reads, checked against the network itself."""

import logging
import warnings
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor, nn

from unspoken.core.errors import UnspokenError, first_line
from unspoken.core.model import Floats, softmax
from unspoken.networks.cloze import ClozeNetwork
from unspoken.runtime.adapter import ADAPTER_FILE, merge
from unspoken.runtime.graph import SPANS_FILE, can_build, write_graphs
from unspoken.runtime.session import FLOAT_GRAPH_FILE, INTEGER_GRAPH_FILE, Session
from unspoken.runtime.windows import Window
from unspoken.training.learner import learning_weights

# The share of a text's probability that may move to other labels, on average.
_TOLERANCE = {"int8": 0.05, "float32": 1e-3}
log = logging.getLogger(__name__)


@torch.no_grad()
def export_network(network: ClozeNetwork, folder: Path, weights: str, windows: list[Window]) -> str:
    """Write the adapter and the graphs. Returns the kind of weights, which is float32 where 8 bits would not do.

    Every fourth window checks the result, and the others set the 8-bit scales.
    """
    checking, measuring = windows[::4], [window for place, window in enumerate(windows) if place % 4] or windows
    expected = softmax(torch.cat([_logits(network, window) for window in checking]).numpy())
    adapter = {name: weight.half().numpy() for name, weight in learning_weights(network).items()}
    (folder / ADAPTER_FILE).write_bytes(save(adapter))
    network.load_state_dict({name: torch.from_numpy(weight) for name, weight in adapter.items()}, strict=False)

    def error() -> float:
        logits = Session(folder, threads=torch.get_num_threads(), device="cpu").run("logits", checking)
        return float(np.abs(softmax(logits) - expected).sum(axis=1).mean() / 2)

    if can_build(config := network.encoder.config.to_dict()):
        state = network.state_dict().items()
        base = {name.replace(".base_layer", ""): weight.numpy() for name, weight in state if name not in adapter}
        merged = merge(base, adapter)
        if weights == "int8":
            spans = _input_spans(network, measuring)
            write_graphs(folder, config, merged, spans, network.blank_layers)
            if (moved := error()) <= _TOLERANCE["int8"]:
                (folder / SPANS_FILE).write_bytes(save(spans))
                return "int8"
            log.warning(f"8-bit weights would move this model's probabilities by {moved:.2f}, so it keeps float32.")
            (folder / INTEGER_GRAPH_FILE).unlink()
        write_graphs(folder, config, merged, None, network.blank_layers)
    else:
        _trace(network, folder, windows[0])
    if not (moved := error()) <= _TOLERANCE["float32"]:
        raise UnspokenError(f"The exported model differs from the trained one by {moved:.4f}, so it was not kept.")
    return "float32"


def _logits(network: ClozeNetwork, window: Window) -> Tensor:
    return _Unpadded(network)(torch.tensor([window.pieces]), torch.tensor([window.blank]))[0]


def _input_spans(network: ClozeNetwork, windows: list[Window]) -> dict[str, Floats]:
    """For each linear layer, the least and the most that each of its input channels takes."""
    spans: dict[str, Tensor] = {}

    def note(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        rows = inputs[0].flatten(0, -2)
        spans[name] = torch.stack(torch.cat([rows, spans.get(name, rows)]).aminmax(dim=0))

    with ExitStack() as hooks:
        for name, module in network.named_modules():
            if isinstance(module, nn.Linear) and "lora_" not in name:
                hooks.enter_context(module.register_forward_pre_hook(partial(note, name.removesuffix(".base_layer"))))
        for window in windows:
            _logits(network, window)
    return {name: span.numpy() for name, span in spans.items()}


class _Unpadded(nn.Module):
    """The network with the inputs and outputs of a graph."""

    def __init__(self, network: ClozeNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, pieces: Tensor, blank: Tensor) -> tuple[Tensor, Tensor]:
        vectors = self.network.vectors(pieces, torch.ones_like(pieces), blank)
        return self.network.head(vectors), vectors


def _trace(network: ClozeNetwork, folder: Path, window: Window) -> None:
    """Any other architecture, through torch's own exporter."""
    for module in network.modules():
        if callable(merge_lora := getattr(module, "merge", None)):
            merge_lora()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                _Unpadded(network).eval(),
                (torch.tensor([window.pieces] * 2), torch.tensor([window.blank] * 2)),
                folder / FLOAT_GRAPH_FILE,
                input_names=["pieces", "blank"],
                output_names=["logits", "vectors"],
                dynamic_shapes=({0: "B", 1: "T"}, {0: "B"}),
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise UnspokenError(f"torch cannot export this architecture to ONNX: {first_line(error)}") from error
