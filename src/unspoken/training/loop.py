"""The one training loop."""

import math
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from unspoken.analysis.metrics import Ints, accuracy, confusion_matrix, macro_f1
from unspoken.core.errors import UnspokenError
from unspoken.core.progress import OnProgress
from unspoken.training.learner import Inputs, learning_weights
from unspoken.training.recipes import Recipe
from unspoken.training.schedule import PLATEAU_FLOOR, epoch_count, learning_rate, shuffled_batches, sorted_batches

CHECKPOINT_SECONDS = 30


@dataclass(frozen=True)
class Split:
    inputs: Inputs
    targets: Tensor  # N x K probabilities
    ruled_out: Tensor  # N x K; these labels take no part in a row's softmax


@dataclass
class Outcome:
    """How far a run has come. With the weights and the optimizer's state, it is all that resuming needs."""

    step: int = 0
    history: list[dict[str, float]] = field(default_factory=list)
    best: dict[str, float] = field(default_factory=dict)
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    best_dev_logits: Tensor = field(default_factory=Tensor)


def fit(
    network: nn.Module, train: Split, dev: Split, recipe: Recipe, seed: int, checkpoint: Path, on_progress: OnProgress
) -> Outcome:
    """Train, from `checkpoint` if it exists, and leave the best epoch's weights in `network`, on the CPU."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    kind = torch.optim.AdamW if recipe.optimizer == "adam" else torch.optim.SGD
    optimizer = kind(weights, lr=recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True)
    half = half_precision(device) if recipe.mixed_precision else None
    scaler = torch.amp.GradScaler(device.type, enabled=half == torch.float16)

    run = Outcome()
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(saved["weights"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        if saved["scaler"]:
            scaler.load_state_dict(saved["scaler"])
        run = Outcome(**saved["run"])

    def logits_of(split: Split, rows: Ints) -> Tensor:
        with torch.autocast(device.type, half, enabled=half is not None):
            logits = network(*(tensor.to(device) for tensor in split.inputs.batch(rows)))
        return logits.float().masked_fill(split.ruled_out[rows].to(device), -1e4)

    @torch.no_grad()
    def score() -> dict[str, float]:
        network.eval()
        logits = torch.empty_like(dev.targets)
        for rows in sorted_batches(np.arange(len(logits)), dev.inputs.lengths, recipe.batch_size):
            logits[rows] = logits_of(dev, rows).cpu()
        confusion = confusion_matrix(dev.targets.argmax(1).numpy(), logits.argmax(1).numpy(), logits.shape[1])
        scores = {"macro_f1": float(macro_f1(confusion)), "accuracy": float(accuracy(confusion))}
        if scores[recipe.keep_by] >= run.best.get(recipe.keep_by, 0):
            run.best, run.best_weights, run.best_dev_logits = scores, learning_weights(network), logits
        return {f"dev_{name}": value for name, value in scores.items()}

    steps_an_epoch = math.ceil(len(train.targets) / recipe.batch_size)
    steps = steps_an_epoch * epoch_count(recipe, steps_an_epoch)
    saved_at = time.monotonic()
    while run.step < steps:
        epoch, done = divmod(run.step, steps_an_epoch)
        accuracies = [row["dev_accuracy"] for row in run.history if "dev_accuracy" in row]
        if recipe.schedule == "plateau" and epoch and learning_rate(recipe, 0, steps, accuracies) < PLATEAU_FLOOR:
            break
        network.train()
        for rows in shuffled_batches(train.inputs.lengths, recipe.batch_size, seed, epoch)[done:]:
            on_progress("Training", run.step, steps)
            torch.manual_seed(hash((seed, run.step)) % 2**32)  # dropout depends on the step, not on what came before
            rate = optimizer.param_groups[0]["lr"] = learning_rate(recipe, run.step, steps, accuracies)
            loss = nn.functional.cross_entropy(logits_of(train, rows), train.targets[rows].to(device))
            if not loss.isfinite():
                raise UnspokenError(f"Training diverged at step {run.step + 1}. Try a lower learning_rate.")
            scaler.scale(loss).backward()
            if recipe.clip_norm:
                scaler.unscale_(optimizer)
                nn.utils.clip_grad_norm_(weights, recipe.clip_norm)
            scaler.step(optimizer)
            scaler.update()
            optimizer.zero_grad()

            run.step += 1
            row = {"step": run.step, "epoch": run.step / steps_an_epoch, "learning_rate": rate, "loss": loss.item()}
            epoch_over = run.step % steps_an_epoch == 0
            run.history.append(row | score() if epoch_over else row)
            if epoch_over or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                state = {"optimizer": optimizer.state_dict(), "scaler": scaler.state_dict(), "run": vars(run)}
                _save(state | {"weights": learning_weights(network)}, checkpoint)
                saved_at = time.monotonic()
    if not run.best:  # no epochs: the network as it starts
        run.history.append({"step": 0, "epoch": 0} | score())
    on_progress("Training", steps, steps)
    network.cpu().eval().load_state_dict(run.best_weights, strict=False)
    return run


def half_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that this device computes in natively, if any."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else None


def _save(state: dict[str, Any], path: Path) -> None:
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        torch.save(state, file)
    draft.replace(path)
