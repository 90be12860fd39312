import pytest
import torch
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from unspoken.networks.bilstm import BiLstm, Dropout
from unspoken.training.iiidyt.network import build_network
from unspoken.training.recipes import load_recipe
from unspoken.training.schedule import learning_rate

LENGTHS = torch.tensor([3, 6, 1])


def test_the_defaults_are_the_papers():
    recipe = load_recipe("iiidyt")
    with torch.device("meta"):
        network = build_network(recipe, 1024, 6)
    lstm = 2 * 4 * 2048 * (1024 + 2048 + 2)
    assert sum(weight.numel() for weight in network.parameters()) == lstm + 4097 * 512 + 513 * 6
    assert [module.p for module in network.modules() if isinstance(module, Dropout)] == [0.5, 0.1, 0.5]
    assert (recipe.epochs, recipe.batch_size, recipe.weight_decay, recipe.clip_norm) == (10, 64, 0, 0)
    assert (recipe.embedder, recipe.keep_by, recipe.standardize) == ("elmo", "accuracy", False)
    rates = [learning_rate(recipe, step, 23_970, []) for step in (0, 2397, 23_970)]
    assert rates == pytest.approx([0.001 / 32, 0.001, 0.001 / 32])


def test_equals_torchs_packed_bilstm():
    torch.manual_seed(0)
    ours, theirs, x = BiLstm(5, 4), torch.nn.LSTM(5, 4, bidirectional=True), torch.randn(6, 3, 5)
    leftward = {f"{name}_reverse": weight for name, weight in ours.leftward.state_dict().items()}
    theirs.load_state_dict(ours.rightward.state_dict() | leftward)
    expected, _ = pad_packed_sequence(theirs(pack_padded_sequence(x, LENGTHS, enforce_sorted=False))[0])
    real = torch.arange(6)[:, None] < LENGTHS
    torch.testing.assert_close(ours(x, LENGTHS)[real], expected[real])


@pytest.mark.parametrize("pooling", ["max", "concat", "attention"])
def test_padding_changes_nothing_and_every_weight_learns(pooling):
    torch.manual_seed(0)
    settings = {"hidden": 4, "pos_dim": 3, "lstm_layers": 2, "head": [8, 8], "pooling": pooling}
    network = build_network(load_recipe("iiidyt", settings), 5, 6).eval()
    features, tags = torch.randn(6, 3, 5), torch.randint(25, (6, 3))
    together = network(features, tags, LENGTHS)
    for row, length in enumerate(LENGTHS):
        alone = network(features[:length, [row]], tags[:length, [row]], length[None])
        torch.testing.assert_close(alone[0], together[row])
    together.square().sum().backward()
    assert all(weight.grad.any() and weight.grad.isfinite().all() for weight in network.parameters())


def test_dropout_keeps_the_mean_and_follows_torchs_seed():
    dropout, ones = Dropout(0.1), torch.ones(100_001)
    torch.manual_seed(0)
    first, second = dropout(ones), dropout(ones)
    torch.manual_seed(0)
    assert torch.equal(dropout(ones), first) and not torch.equal(first, second)
    assert (first == 0).float().mean() == pytest.approx(0.1, abs=0.005)
    assert first.mean() == pytest.approx(1, abs=0.005)
    assert torch.equal(dropout.eval()(ones), ones)
