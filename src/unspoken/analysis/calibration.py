"""Making confidence mean something."""

import numpy as np

from unspoken.core.model import Floats, softmax

_PRIOR_ROWS = 4  # pulls towards 1, so that a handful of rows that are all right cannot make a model certain


def fit_temperature(logits: Floats, targets: Floats) -> float:
    """The divisor of the logits under which held-out rows are likeliest."""

    def cost(temperature: float) -> float:
        likelihood = np.log(np.maximum(softmax(logits / np.float32(temperature)), 1e-12))
        return float(_PRIOR_ROWS * np.log(temperature) ** 2 - (targets * likelihood).sum())

    return round(float(min(np.geomspace(0.25, 4, 141), key=cost)), 3)
