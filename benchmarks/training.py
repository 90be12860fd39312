"""`unspoken.train` against a plain Trainer and PEFT script, to the same dev score: python -m benchmarks.training

Our clock runs from texts to an exported model, scoring included, and that model's macro-F1 is the goal. The peer has
the same base and LoRA, and all the training rows. Its clock leaves out tokenizing and scoring, and it saves nothing.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainerCallback, TrainingArguments

import unspoken
from benchmarks.speed import worded_for
from recipes import sources
from recipes.sources import Row
from unspoken.core.cpus import usable_cpus
from unspoken.runtime.adapter import LORA_SCALE
from unspoken.training.loop import half_precision
from unspoken.training.recipes import Cloze

LORA_TARGETS = r".*\.layer\.\d+\..*\.(query|value|dense)"  # as in the cloze recipe: every linear layer but the keys


class Race(TrainerCallback):
    """Scores the peer whenever its clock passes the next of `stops`, and ends its training at the goal or the last."""

    def __init__(self, score: Callable[[Any], float], goal: float, stops: list[float]) -> None:
        self._score, self._goal, self._stops = score, goal, stops
        self._start = time.perf_counter()
        self.behind_at = 0.0
        self.level_at: float | None = None

    def on_step_end(self, args: Any, state: Any, control: Any, model: Any, **_: Any) -> None:
        seconds = time.perf_counter() - self._start
        if seconds < self._stops[0]:
            return
        self._stops = [stop for stop in self._stops if stop > seconds]
        score = self._score(model.eval())
        model.train()
        show("Trainer and PEFT", state.global_step * args.train_batch_size, seconds, score)
        if score >= self._goal:
            self.level_at = seconds
        else:
            self.behind_at = seconds
        control.should_training_stop = score >= self._goal or not self._stops
        self._start = time.perf_counter() - seconds


def show(name: str, rows: int, seconds: float, score: float) -> None:
    print(f"| {name} | {rows:,} | {seconds:.1f} | {100 * score:.1f} |", flush=True)


def ours(base: str, rows: list[Row], dev: list[Row], out: Path) -> tuple[float, float]:
    """Its seconds and its score."""
    columns = tuple(zip(*dev, strict=True))
    start = time.perf_counter()
    model = unspoken.train(*zip(*rows, strict=True), out, dev=columns, settings={"base": base, "epochs": 1})
    return time.perf_counter() - start, unspoken.evaluate(model, *columns).macro_f1


@torch.no_grad()
def peer_score(tokenizer: Any, labels: list[str], dev: list[Row], model: Any) -> float:
    """In sorted batches and at half precision, only so that the benchmark ends sooner."""
    texts, gold = zip(*sorted(dev, key=lambda row: len(row[0])), strict=True)
    half, chosen = half_precision(model.device), []
    with torch.autocast(model.device.type, half, enabled=half is not None):
        for start in range(0, len(texts), 32):
            batch = tokenizer(list(texts[start : start + 32]), padding=True, truncation=True, return_tensors="pt")
            chosen += model(**batch.to(model.device)).logits.argmax(1).tolist()
    return unspoken.evaluate_predictions([labels[index] for index in chosen], gold).macro_f1


def worded(rows: list[Row]) -> list[Row]:
    texts, labels = zip(*rows, strict=True)
    return list(zip(worded_for("RoBERTa", texts), labels, strict=True))


def peer(
    options: argparse.Namespace, rows: list[Row], dev: list[Row], out: Path, goal: float, stops: list[float]
) -> Race:
    recipe, labels = Cloze(), sorted({label for _, label in rows})
    tokenizer = AutoTokenizer.from_pretrained(options.base, model_max_length=recipe.max_pieces)
    examples = [{**tokenizer(text, truncation=True), "label": labels.index(label)} for text, label in worded(rows)]
    transformers.set_seed(0)

    race = Race(partial(peer_score, tokenizer, labels, worded(dev)), goal, stops)
    model = AutoModelForSequenceClassification.from_pretrained(options.base, num_labels=len(labels))
    rank = recipe.lora_rank
    lora = LoraConfig(task_type="SEQ_CLS", r=rank, lora_alpha=LORA_SCALE * rank, target_modules=LORA_TARGETS)
    settings = {"per_device_train_batch_size": 32, "learning_rate": options.rate, "save_strategy": "no"}
    arguments = TrainingArguments(
        str(out), **settings, report_to="none", disable_tqdm=True, dataloader_pin_memory=False
    )
    model = get_peft_model(model, lora)
    trainer = Trainer(model, arguments, train_dataset=examples, processing_class=tokenizer, callbacks=[race])
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    return race


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--base", default=Cloze().base, help="a RoBERTa")
    parser.add_argument("--rows", type=int, default=1600, help="that we train on, for one epoch")
    parser.add_argument("--dev-rows", type=int, default=600)
    parser.add_argument("--rate", type=float, default=3e-4, help="the peer's learning rate")
    parser.add_argument("--patience", type=float, default=3, help="the peer's time, as a multiple of ours")
    parser.add_argument("--scorings", type=int, default=6, help="of the peer, at even steps of that time")
    parser.add_argument("--threads", type=int, default=usable_cpus())
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    dev = sources.labelled(options.data / "iest/dev.tsv")[: options.dev_rows]
    measured = {text for text, _ in dev}
    rows = [row for row in sources.labelled(options.data / "iest/test-text-labels.csv") if row[0] not in measured]
    for part in (AutoTokenizer, AutoModelForSequenceClassification):  # so that no clock includes a download
        part.from_pretrained(options.base)

    print(f"| training | rows seen | seconds | macro-F1 on {len(dev):,} rows |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        seconds, goal = ours(options.base, rows[: options.rows], dev, Path(scratch, "ours"))
        show("unspoken.train", len(rows[: options.rows]), seconds, goal)
        stops = [options.patience * seconds * (1 + index) / options.scorings for index in range(options.scorings)]
        race = peer(options, rows, dev, Path(scratch, "peer"), goal, stops)
    most = "" if race.level_at is None else f", at most {race.level_at / seconds:.2f}"
    print(f"\nThe peer's time to our score, against ours: more than {race.behind_at / seconds:.2f}{most}")


if __name__ == "__main__":
    main()
