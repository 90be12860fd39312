import csv

import numpy as np
import pytest
import torch
import transformers
from safetensors.numpy import load_file

import unspoken
from unspoken.core.labels import EMOTIONS
from unspoken.networks.cloze import ClozeNetwork
from unspoken.training.cloze import ClozeLearner
from unspoken.training.recipes import load_recipe


def torch_probabilities(folder, texts):
    model = unspoken.load(folder)
    settings = {key: value for key, value in model.manifest.recipe.items() if key != "seed"}
    learner = ClozeLearner(load_recipe("cloze", settings), model.labels, init=folder)
    with torch.no_grad():
        logits = learner.network.eval()(*learner.inputs(texts).batch(np.arange(len(texts))))
    return (logits / model.manifest.temperature).softmax(1).numpy()


def test_it_learns_the_cues(tiny_model):
    model = unspoken.load(tiny_model)
    assert model.labels == [*EMOTIONS, "neutral"]
    assert model.manifest.scores["dev_macro_f1"] > 0.8
    assert model.manifest.recipe["weights"] == "int8"
    history = list(csv.DictReader((tiny_model / "history.csv").open()))
    best = max(float(row["dev_macro_f1"]) for row in history if row["dev_macro_f1"])
    assert best == model.manifest.scores["dev_macro_f1"]
    assert "not for decisions about individuals" in (tiny_model / "README.md").read_text()


def architectures(vocab, layers):
    size = {"vocab_size": vocab, "num_hidden_layers": layers, "num_attention_heads": 2, "initializer_range": 0.1}
    bert = transformers.BertConfig(hidden_size=16, intermediate_size=16, **size)
    return {
        "bert": lambda: transformers.BertForMaskedLM(bert),
        "no word head": lambda: transformers.BertModel(bert),
        "traced": lambda: transformers.DistilBertForMaskedLM(
            transformers.DistilBertConfig(dim=16, hidden_dim=16, **size)
        ),
    }


def saved_base(architecture, tiny_base, folder, layers=1):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_base)
    tokenizer.save_pretrained(folder / "base")
    architectures(len(tokenizer), layers)[architecture]().save_pretrained(folder / "base")
    return str(folder / "base")


@pytest.mark.parametrize("architecture", ["roberta", "bert", "no word head", "traced"])
def test_a_reloaded_model_gives_the_networks_output(architecture, tiny_base, tiny_settings, tiny_rows, tmp_path):
    settings = tiny_settings | {"epochs": 1, "weights": "float32"}
    if architecture != "roberta":
        settings["base"] = saved_base(architecture, tiny_base, tmp_path)
    model = unspoken.train(*tiny_rows, tmp_path / "model", settings=settings)
    texts = [text for text in tiny_rows[0][:20] if "[#" not in text]
    np.testing.assert_allclose(model.predict_proba(texts), torch_probabilities(model.folder, texts), atol=1e-5)


@pytest.mark.parametrize("architecture", ["bert", "no word head"])
def test_one_blank_layer_is_the_whole_encoder(architecture):
    encoder = architectures(20, layers=3)[architecture]().eval()
    pieces, mask, blank = torch.randint(20, (2, 6)), torch.tensor([[1] * 6, [1] * 4 + [0] * 2]), torch.tensor([5, 2])
    whole = encoder(input_ids=pieces, attention_mask=mask)[0][[0, 1], blank]
    torch.testing.assert_close(ClozeNetwork(encoder, torch.nn.Linear(1, 1)).vectors(pieces, mask, blank), whole)


@pytest.mark.parametrize("blank_layers", [2, 3, 9])
def test_blank_layers_are_exported_as_they_were_trained(blank_layers, tiny_base, tiny_settings, tiny_rows, tmp_path):
    settings = tiny_settings | {"epochs": 1, "weights": "float32", "blank_layers": blank_layers}
    settings["base"] = saved_base("bert", tiny_base, tmp_path, layers=3)
    model = unspoken.train(*tiny_rows, tmp_path / "model", settings=settings)
    texts = [text for text in tiny_rows[0][:20] if "[#" not in text]
    np.testing.assert_allclose(model.predict_proba(texts), torch_probabilities(model.folder, texts), atol=1e-5)


def test_blank_layers_are_refused_for_other_architectures(tiny_base, tiny_rows, tmp_path):
    settings = {"base": saved_base("traced", tiny_base, tmp_path), "blank_layers": 2}
    with pytest.raises(unspoken.UnspokenError, match="needs a BERT or RoBERTa base"):
        unspoken.train(*tiny_rows, tmp_path / "model", settings=settings)


@pytest.mark.parametrize("settings", [{}, {"frozen_layers": 1}, {"lora_rank": 0}])
def test_only_the_intended_weights_learn(settings, tiny_settings, tiny_rows):
    learner = ClozeLearner(load_recipe("cloze", tiny_settings | settings), EMOTIONS)
    before = {name: weight.clone() for name, weight in learner.network.named_parameters()}
    optimizer = torch.optim.AdamW(learner.network.parameters(), lr=0.01)
    for _ in range(2):
        learner.network(*learner.inputs(tiny_rows[0][:8]).batch(np.arange(8))).square().sum().backward()
        optimizer.step()
    changed = {name for name, weight in learner.network.named_parameters() if not torch.equal(weight, before[name])}
    if settings == {"lora_rank": 0}:
        intended = {name for name in before if "embeddings" not in name and name != "encoder.lm_head.bias"}
    else:
        intended = {name for name in before if "lora_" in name or name.startswith("head.")}
        layers = 2 - settings.get("frozen_layers", 0)
        assert len(intended) == 2 * (5 * layers + 1) + 2  # query, value and three dense; the word head's; the rows
    assert changed == intended


def test_a_labels_row_starts_as_the_mean_of_its_words(tiny_base, tiny_settings):
    head = ClozeLearner(load_recipe("cloze", tiny_settings), ["anger", "gift"]).network.head
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_base)
    words = transformers.AutoModelForMaskedLM.from_pretrained(tiny_base).get_output_embeddings().weight
    for row, spelt in zip(head.weight, [" angry furious", " gift"], strict=True):
        torch.testing.assert_close(row, words[tokenizer.encode(spelt, add_special_tokens=False)].mean(0))


def test_init_goes_on_from_the_adapter_and_matches_rows_by_label(tiny_model, tiny_rows, tmp_path):
    texts, labels = zip(*(row for row in zip(*tiny_rows, strict=True) if row[1] in ("joy", "sad", "fear")), strict=True)
    labels = ["Worry" if label == "fear" else label for label in labels]
    model = unspoken.train(texts, labels, tmp_path / "next", init=tiny_model, settings={"epochs": 0})
    assert model.labels == ["joy", "sad", "Worry"]
    before, after = (load_file(folder / "adapter.safetensors") for folder in (tiny_model, model.folder))
    np.testing.assert_array_equal(after.pop("head.weight")[:2], before["head.weight"][3:5])
    assert all(np.array_equal(weight, before[name]) for name, weight in after.items() if name != "head.bias")
    assert model.seen(tiny_rows[0]).mean() > 0.85
    with pytest.raises(unspoken.UnspokenError, match="keep its base, lora_rank"):
        unspoken.train(texts, labels, tmp_path / "other", init=tiny_model, settings={"lora_rank": 2})


def test_a_student_learns_from_unlabelled_text(cli, tiny_model, tiny_base, tiny_rows, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join([*tiny_rows[0][:200], "Это не английский текст"]))
    settings = [f"--set=base={tiny_base}", "--set=learning_rate=5e-3", "--set=batch_size=16", "--set=epochs=8"]
    result = cli("distill", tmp_path / "texts.txt", "--teacher", tiny_model, "--out", tmp_path / "student", *settings)
    assert result.exit_code == 0, result.stderr
    student = unspoken.load(tmp_path / "student")
    assert unspoken.evaluate(student, tiny_rows[0][200:], tiny_rows[1][200:]).accuracy > 0.7
    assert student.manifest.text.never_at_blank == ("neutral",)
    assert student.seen(tiny_rows[0][200:]).mean() > 0.8  # through its teacher
    again = unspoken.distill(tiny_model, tiny_rows[0], tmp_path / "again", init=student.folder, settings={"epochs": 0})
    assert again.manifest.scores["dev_accuracy"] > 0.7
    assert again.manifest.data == student.manifest.data != ()
