"""Tiny real models, and a way to run commands."""

import os
import random
import sys
from collections import namedtuple
from pathlib import Path

import pytest

import unspoken
from unspoken.cli.main import main

CUES = {
    "anger": "cheated insulted robbed",
    "disgust": "mould vomit maggots",
    "fear": "burglar cliff snake",
    "joy": "gift wedding prize",
    "sad": "funeral goodbye alone",
    "surprise": "suddenly twins nowhere",
    "neutral": "meeting report schedule",
}
FILLER = "the a my today again it was we there then and at of with"
Result = namedtuple("Result", "exit_code stdout stderr")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["UNSPOKEN_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the public data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def tiny_rows():
    """Texts in which one cue word fixes the label. A third of the emotional ones have a blank."""
    chance = random.Random(0)
    texts, labels = [], []
    for number in range(280):
        label = list(CUES)[number % 7]
        words = [*chance.choices(FILLER.split(), k=chance.randint(2, 7)), chance.choice(CUES[label].split())]
        chance.shuffle(words)
        lead = "I was [#TRIGGERWORD#] when " if number % 3 == 0 and label != "neutral" else ""
        texts.append(lead + " ".join(words))
        labels.append(label)
    return texts, labels


@pytest.fixture(scope="session")
def tiny_base(tmp_path_factory):
    """A two-layer RoBERTa with random weights."""
    import torch
    from tokenizers import ByteLevelBPETokenizer, processors
    from transformers import PreTrainedTokenizerFast, RobertaConfig, RobertaForMaskedLM

    folder = tmp_path_factory.mktemp("base")
    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "mask_token": "<mask>"}
    pieces = ByteLevelBPETokenizer()
    words = " ".join(["I am was because when", FILLER, *CUES.values()])
    pieces.train_from_iterator([words] * 2, vocab_size=500, special_tokens=list(special.values()), show_progress=False)
    pieces.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **special).save_pretrained(folder)
    torch.manual_seed(0)
    config = RobertaConfig(
        vocab_size=pieces.get_vocab_size(),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=130,
        initializer_range=0.05,
    )
    model = RobertaForMaskedLM(config)
    model.roberta.embeddings.word_embeddings.weight.data *= 8  # so that words outweigh positions, as after pretraining
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_settings(tiny_base):
    return {"base": str(tiny_base), "learning_rate": 1e-2, "batch_size": 16, "mixed_precision": False}


@pytest.fixture(scope="session")
def tiny_model(tiny_settings, tiny_rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "tiny"
    unspoken.train(*tiny_rows, folder, settings=tiny_settings)
    return folder


@pytest.fixture
def cli(monkeypatch, capsys):
    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["unspoken", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run
