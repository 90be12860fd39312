"""Writing ONNX nodes, and matrix products in 8 bits whose result does not depend on the batch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from unspoken.core.model import Floats

WEIGHTS_FILE = "weights.bin"
Arithmetic = Literal["float", "integer", "unpacked"]  # unpacked: 8-bit weights, turned back into floats at load

# Without VNNI, a CPU adds two products of 8-bit numbers in 16 bits. 2 x 255 x 63 fits; 2 x 255 x 127 would saturate.
_WEIGHT_LIMIT = 63


class WeightsFile:
    """The large tensors, stored once for all of a folder's graphs."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / WEIGHTS_FILE
        self._path.write_bytes(b"")
        self._stored: dict[str, TensorProto] = {}

    def tensor(self, name: str, array: NDArray[Any]) -> TensorProto:
        if name not in self._stored:
            tensor = self._stored[name] = TensorProto(name=name, dims=array.shape, data_location=TensorProto.EXTERNAL)
            tensor.data_type = helper.np_dtype_to_tensor_dtype(array.dtype)
            with self._path.open("ab") as file:
                file.write(bytes(-file.tell() % 4096))  # whole pages, so that it can be memory-mapped
                for key, value in {"location": WEIGHTS_FILE, "offset": file.tell(), "length": array.nbytes}.items():
                    tensor.external_data.add(key=key, value=str(value))
                file.write(array.tobytes())
        return self._stored[name]


class Operators:
    """Call it with an operator's name and inputs, which are names or small arrays, to get the name of the output."""

    def __init__(self, file: WeightsFile, arithmetic: Arithmetic) -> None:
        self._file, self._arithmetic = file, arithmetic
        self._nodes: list[NodeProto] = []
        self._tensors: list[TensorProto] = []

    def __call__(self, operator: str, *inputs: str | NDArray[Any] | np.generic, **attributes: Any) -> str:
        output = f"{operator}_{len(self._nodes)}"
        names = [value if isinstance(value, str) else f"{output}_{place}" for place, value in enumerate(inputs)]
        self._tensors += [
            numpy_helper.from_array(np.asarray(value), name)
            for name, value in zip(names, inputs, strict=True)
            if not isinstance(value, str)
        ]
        domain, _, kind = operator.rpartition(".")
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain and "com.microsoft", **attributes))
        return output

    def store(self, name: str, array: NDArray[Any]) -> str:
        self._tensors.append(self._file.tensor(name, array))
        return name

    def lookup(self, name: str, table: Floats, ids: str) -> str:
        if self._arithmetic == "float":
            return self("Gather", self.store(name, table), ids)
        integers, scales = _rounded(table, 127)
        rows = self("Cast", self("Gather", self.store(name, integers), ids), to=TensorProto.FLOAT)
        return self("Mul", rows, self("Gather", self.store(f"{name}.scales", scales), ids))

    def linear(self, x: str, layers: Mapping[str, tuple[Floats, Floats]], span: Floats | None) -> list[str]:
        """`x` through each of the named layers, whose weights are outputs x inputs as in torch.

        `span` is 2 x inputs: the least and the most that each channel of `x` held when it was measured. The scales
        come from it, never from the batch, so no text is touched by its neighbours.
        """
        if span is None:
            return [self("Add", self("MatMul", x, self.store(name, w.T)), bias) for name, (w, bias) in layers.items()]
        # A few channels dwarf the rest. Half of that difference moves into the weights before both are rounded.
        size = np.abs(span).max(axis=0)
        size = np.maximum(size, np.median(size) + 1e-6)  # a channel that was quiet when measured may not always be
        weight_size = np.sqrt(np.square(np.vstack([w for w, _ in layers.values()]), dtype=np.float64).mean(axis=0))
        spread = np.sqrt(size / np.maximum(weight_size, weight_size.mean() / 8 + 1e-9)).astype(np.float32)
        x = self("Mul", x, 1 / spread)
        low, high = min((span[0] / spread).min(), 0), max((span[1] / spread).max(), 1e-6)
        step = np.float32((high - low) / 255)
        zero = np.uint8(np.rint(-low / step))
        if self._arithmetic == "integer":
            x = self("QuantizeLinear", x, step, zero)

        outputs = []
        for name, (weight, bias) in layers.items():
            integers, scales = _rounded(weight * spread, _WEIGHT_LIMIT)
            stored = self.store(name, integers.T)
            if self._arithmetic == "integer":
                outputs.append(self("ort.MatMulIntegerToFloat", x, stored, step, scales[:, 0], zero, "", bias))
            else:
                unpacked = self("Mul", self("Cast", stored, to=TensorProto.FLOAT), scales.T)
                outputs.append(self("Add", self("MatMul", x, unpacked), bias))
        return outputs

    def finish(self, inputs: Mapping[str, tuple[int, list[str]]], outputs: Mapping[str, str]) -> bytes:
        graph = helper.make_graph(
            self._nodes + [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()],
            "cloze",
            [helper.make_tensor_value_info(name, *form) for name, form in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._tensors,
        )
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=11).SerializeToString()


def _rounded(matrix: Floats, limit: int) -> tuple[NDArray[np.int8], Floats]:
    """Integers within the limit, and for each row the scale that restores them."""
    scales = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-12) / limit
    return np.rint(matrix / scales).astype(np.int8), scales
