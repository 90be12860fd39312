import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

from unspoken import UnspokenError
from unspoken.core.manifest import Base
from unspoken.text.blank import BLANK
from unspoken.training.iiidyt import cache as cache_module
from unspoken.training.iiidyt.cache import FeatureCache
from unspoken.training.iiidyt.embedder import open_embedder
from unspoken.training.iiidyt.sentences import MAX_TOKENS, sentences_of
from unspoken.training.iiidyt.vectors import VectorEmbedder
from unspoken.training.recipes import Iiidyt

SENTENCES = [["the", "gift"], ["a", "snake", "today"], ["we"], ["my", "prize"]]


class Counting(VectorEmbedder):
    count = 0

    def embed(self, sentences):
        self.count += len(sentences)
        return super().embed(sentences)


def computed(path, sentences, settings=None):
    """How many sentences a new run has to compute."""
    embedder = Counting(str(path))
    features = FeatureCache(embedder, settings, lambda *_: None).features(sentences)
    count = embedder.count
    for cached, fresh in zip(features, embedder.embed(sentences), strict=True):
        assert torch.equal(cached, fresh.bfloat16())
    return count


def test_only_new_sentences_weights_or_settings_are_computed(cache, vector_file, tmp_path):
    assert computed(vector_file, SENTENCES[:3] * 2) == 3
    assert computed(vector_file, SENTENCES[1:2]) == 0
    assert computed(vector_file, SENTENCES[::-1]) == 1
    assert computed(vector_file, SENTENCES, "other layers") == 4
    changed = tmp_path / vector_file.name
    changed.write_text(vector_file.read_text().replace("1", "2"))
    assert computed(changed, SENTENCES) == 4


def test_a_damaged_shard_is_computed_again(cache, vector_file):
    computed(vector_file, SENTENCES)
    (shard,) = cache.rglob("features/*/*.safetensors")
    shard.write_bytes(shard.read_bytes()[:-10])
    shard.with_suffix(".draft").write_text("left by a killed run")
    assert computed(vector_file, SENTENCES) == 4


def test_concurrent_runs_compute_nothing_twice(cache, vector_file, monkeypatch):
    monkeypatch.setattr(cache_module, "_SENTENCES_A_SHARD", 1)
    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(computed, [vector_file] * 3, [SENTENCES] * 3)) == 4


def test_glove_is_read(shared):
    (features,) = VectorEmbedder(str(shared / "data/glove/glove.6B.100d.sample.txt.gz")).embed([["The", "😢", "😀"]])
    assert features.shape == (3, 100)
    assert features[0, :2].tolist() == pytest.approx([-0.038194, -0.24487])
    assert not torch.equal(features[1], features[2])


def test_word2vec_is_read(tmp_path):
    (tmp_path / "w.gz").write_bytes(gzip.compress(b"3 2\r\nUS 1 2 \r\nus 3 4 \r\n. . . 5 6\r\n\r\n"))
    (features,) = VectorEmbedder(str(tmp_path / "w.gz")).embed([["US", "Us", ". . ."]])
    assert features.tolist() == [[1, 2], [3, 4], [5, 6]]


@pytest.mark.parametrize("content", [b"", b"a 1 2\nb 1\n", b"a 1 nan\n", b"just words\n", b"1 2\na \x00\x80\xff?\n"])
def test_other_files_are_not_vectors(tmp_path, content):
    (tmp_path / "w.txt").write_bytes(content)
    with pytest.raises(UnspokenError, match=r"w\.txt"):
        VectorEmbedder(str(tmp_path / "w.txt")).embed([["a"]])


@pytest.mark.parametrize("layers", [[0], [1], [0, -1]])
def test_a_transformer_reads_the_text_as_written_with_its_mask(tiny_base, layers):
    embedder = open_embedder(Base(f"transformer:{tiny_base}"), layers)
    words = embedder.words(sentences_of(f"I was {BLANK} when we xyz, today", Iiidyt())[0])
    features, _ = embedder.embed([words, ["a"] * 200])
    pieces = AutoTokenizer.from_pretrained(tiny_base)("I was<mask> when we xyz, today", return_tensors="pt")
    states = AutoModel.from_pretrained(tiny_base)(**pieces, output_hidden_states=True).hidden_states
    expected = torch.cat([states[layer] for layer in layers]).mean(0)
    torch.testing.assert_close(features[:5], expected[1:6])
    torch.testing.assert_close(features[5], expected[6:-3].mean(0))


def test_text_settings():
    def tokens(text, **settings):
        return " ".join(sentences_of(text, Iiidyt(**settings))[0].tokens)

    assert tokens(f"@al un{BLANK}😢") == "__USERNAME__ un __TRIGGERWORD__ 😢"
    assert tokens(f"@al {BLANK}😢", short_placeholders=True, remove_emoji=True) == "_UN_ _TW_"
    assert tokens("it rains") == "I am __TRIGGERWORD__ because it rains"
    assert tokens(BLANK, remove_blank=True) == "."


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.integers(0, 700), st.integers(0, 700))
def test_every_token_is_in_a_window_and_the_blank_in_all(before, after):
    words = [f"w{number}" for number in range(before + after)]
    windows = sentences_of(" ".join([*words[:before], BLANK, *words[before:]]), Iiidyt())
    assert all(len(window.tokens) <= MAX_TOKENS and "__TRIGGERWORD__" in window.tokens for window in windows)
    assert {token for window in windows for token in window.tokens} == {*words, "__TRIGGERWORD__"}
