import random
import shutil

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

import unspoken
from unspoken.runtime.assemble import assembled
from unspoken.runtime.windows import Framer
from unspoken.text.blank import BLANK
from unspoken.text.wording import plain_wording


@pytest.fixture(scope="module")
def model(tiny_model):
    return unspoken.load(tiny_model)


@pytest.fixture(scope="module")
def framer(model):
    return Framer(Tokenizer.from_file(str(model.folder / "tokenizer.json")), model.manifest.text)


@pytest.mark.parametrize("name", ["tiny", "fast"])
def test_batched_equals_alone(name, model, tiny_rows):
    model = model if name == "tiny" else unspoken.load(name)
    texts = [*tiny_rows[0][:80], "the gift " * 200]
    together = model.predict_proba(texts)
    np.testing.assert_allclose(together, [model.predict_proba([text])[0] for text in texts], atol=1e-5)
    order = random.Random(0).sample(range(len(texts)), len(texts))
    on_one_thread = unspoken.load(model.folder, threads=1).predict_proba([texts[row] for row in order])
    np.testing.assert_allclose(on_one_thread, together[order], atol=1e-5)


def test_integer_products_cannot_saturate_without_vnni(tiny_model):
    graph = onnx.load(tiny_model / "integer.onnx").graph
    used = {node.input[1] for node in graph.node if node.op_type == "MatMulIntegerToFloat"}
    largest = [np.abs(onnx.numpy_helper.to_array(tensor)).max() for tensor in graph.initializer if tensor.name in used]
    assert len(largest) == 12
    assert 2 * 255 * int(max(largest)) < 2**15


def test_the_graph_for_gpus_gives_the_same_answers(model, tiny_rows, tmp_path):
    shutil.copytree(model.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("integer.onnx"))
    floats = unspoken.load(tmp_path / "copy").predict_proba(tiny_rows[0])
    assert 0 < np.abs(floats - model.predict_proba(tiny_rows[0])).mean() < 0.005


def test_a_given_blank_is_never_neutral(model):
    plain, given = model.predict(["the meeting today", "I was [#TARGETWORD#] when the meeting today"])
    assert plain.label == "neutral"
    assert given.probabilities["neutral"] == 0


def test_only_renormalises(model):
    (every,), (some,) = (model.predict_proba(["my gift"], only=only) for only in (None, ["Sadness", "fear"]))
    expected = every * np.isin(model.labels, ["sad", "fear"])
    np.testing.assert_allclose(some, expected / expected.sum(), rtol=1e-5)


def test_unsure(model):
    other_script, faces, doubtful = model.predict(
        ["@someone Мне подарили щенка", "gift ツ 😍", "the"], min_confidence=1
    )
    assert other_script == unspoken.Prediction("unsure", None, {})
    assert faces.probabilities
    assert doubtful.label == "unsure"
    assert sum(doubtful.probabilities.values()) == pytest.approx(1)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text(max_size=80) | st.sampled_from([BLANK, " <mask> ", "</s>", "😡"]), max_size=12).map("".join))
def test_every_window_has_the_blank_and_fits(framer, model, text):
    windows = framer.frame(text)
    assert windows
    for pieces, blank in windows:
        assert pieces[blank] == model.manifest.text.mask_piece
        assert len(pieces) <= model.manifest.text.max_pieces
        assert pieces.count(pieces[blank]) <= max(1, text.count(BLANK))
        assert pieces.count(pieces[-1]) == 1


@pytest.mark.parametrize("blank_at", [None, 0, 300, 600])
def test_no_part_of_a_long_text_is_lost(framer, blank_at):
    words = ["the"] * 600
    words[1], words[250], words[-1] = "gift", "snake", "funeral"
    if blank_at is not None:
        words.insert(blank_at, BLANK)
    windows, (cues,) = framer.frame(" ".join(words)), framer.frame("gift snake funeral")
    assert set(cues.pieces[-4:-1]) <= {piece for window in windows for piece in window.pieces}


@pytest.mark.parametrize(
    ("text", "worded"),
    [
        ("@USERNAME hi[NEWLINE]http://url.removed", "@user hi http"),
        ("@sam_1 a@b.org\r\nhttps://t.co/x😡", "@user a@b.org http (enraged face)"),
        ("un[#TARGETWORD#] it’s &amp; 👍🏽👍", f"un{BLANK} it's & (thumbs up)"),
        ("1️⃣ 🇵🇪 ❤️", "(keycap 1) (Peru) (red heart)"),
    ],
)
def test_wording(text, worded):
    assert plain_wording(text, spell_emoji=True) == worded


def test_an_adapter_is_assembled_once_into_the_model_that_was_trained(model, tiny_base, tiny_rows, tmp_path):
    parts = tmp_path / "parts"
    shutil.copytree(model.folder, parts, ignore=shutil.ignore_patterns("*.onnx", "*.bin", "tokenizer.json"))
    folder = assembled(parts)
    np.testing.assert_array_equal(unspoken.load(folder).predict_proba(tiny_rows[0]), model.predict_proba(tiny_rows[0]))
    (parts / "adapter.safetensors").unlink()
    assert assembled(parts) == folder


def test_cuda_is_refused_clearly_where_there_is_none(cli, tiny_model):
    import onnxruntime

    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("this machine may have CUDA")
    result = cli("predict", "--text", "hello", "--model", tiny_model, "--device", "cuda")
    assert result.exit_code == 1
    assert "onnxruntime-gpu" in result.stderr
