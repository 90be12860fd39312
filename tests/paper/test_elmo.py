import json
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import h5py
import numpy as np
import pytest
import torch

from unspoken import UnspokenError
from unspoken.networks.elmo import TokenEncoder, character_ids
from unspoken.training.iiidyt import elmo_files
from unspoken.training.iiidyt.elmo import ElmoEmbedder


@pytest.fixture
def folder(shared):
    return shared / "data" / "elmo"


@pytest.fixture
def elmo(folder):
    return ElmoEmbedder(str(folder), (), "cpu", torch.float32)


def test_token_vectors_match_allennlp(elmo, folder):
    tokens = (folder / "vocab_test.txt").read_text(encoding="utf-8").splitlines()
    with h5py.File(folder / "elmo_token_embeddings.hdf5") as file:
        np.testing.assert_allclose(elmo.token_vectors(tokens), file["embedding"][...], atol=1e-5, rtol=0)


def test_top_layer_matches_allennlp_with_the_state_carried(elmo, folder):
    state = None
    for number, batch in enumerate(zip(*json.loads((folder / "sentences.json").read_bytes()), strict=True)):
        layers, state = elmo.all_layers([sentence.split() for sentence in batch], state)
        for stream, ours in enumerate(layers):
            with h5py.File(folder / f"lm_embeddings_{stream}.hdf5") as file:
                np.testing.assert_allclose(ours[-1], np.hstack(file[str(number)][...]), atol=1e-5, rtol=0)


def test_features_are_the_mean_of_three_layers_whatever_the_batch(elmo):
    sentences = [["a"], ["so", "sad", "so", "😢"], ["it", "rains"]]
    for words, features in zip(sentences, elmo.embed(sentences), strict=True):
        (layers,), _ = elmo.all_layers([words])
        assert len(layers) == 3
        torch.testing.assert_close(layers[0], elmo.token_vectors(words).repeat(1, 2))
        torch.testing.assert_close(features, layers.mean(0))


def test_16_bits_stay_close(elmo, folder):
    words = [["It", "rains", "again", "."]]
    half = ElmoEmbedder(str(folder), (), "cpu", torch.bfloat16).embed(words)[0].float()
    assert torch.cosine_similarity(half, elmo.embed(words)[0]).min() > 0.999


def test_each_distinct_token_is_encoded_once(elmo):
    counts = []
    elmo.network.tokens.register_forward_hook(lambda _, ids, __: counts.append(len(ids[0])))
    elmo.embed([["a", "b", "a"], ["b"]])
    elmo.embed([["b", "c"]])
    assert sum(counts) == len(["<S>", "</S>", "a", "b", "c"])


def test_tokens_are_cut_at_48_bytes():
    ids = character_ids(["Āt", "x" * 47 + "é", "a\ud83d"], 50).tolist()
    assert ids[0][:6] == [258, 196, 128, 116, 259, 260]
    assert ids[1] == [258, *b"x" * 47, 0xC3, 259]
    assert ids[2][:4] == [258, 97, 259, 260]


def test_tanh_is_applied_and_a_long_neighbour_changes_nothing(elmo):
    encoder = TokenEncoder(replace(elmo.network.shape, activation="tanh"))
    encoder.load_state_dict(elmo.network.tokens.state_dict())
    alone, beside = (encoder(character_ids(tokens, 50))[0] for tokens in (["sad"], ["sad", "x" * 60]))
    torch.testing.assert_close(alone, beside)
    assert not torch.allclose(alone, elmo.token_vectors(["sad"])[0], atol=1e-2)


def test_other_files_are_refused(folder, tmp_path):
    with pytest.raises(UnspokenError, match="one \\*options"):
        ElmoEmbedder(str(tmp_path), (), "cpu", torch.float32)
    shutil.copy(folder / "options.json", tmp_path)
    (tmp_path / "weights.hdf5").write_text("<html>")
    with pytest.raises(UnspokenError, match="not an ELMo model"):
        ElmoEmbedder(str(tmp_path), (), "cpu", torch.float32).embed([["a"]])


def test_the_default_is_downloaded_once_and_a_failure_says_what_to_put_where(
    elmo, folder, cache, tmp_path, monkeypatch
):
    site = tmp_path / "site"
    site.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        monkeypatch.setattr(elmo_files, "ADDRESS", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            with pytest.raises(UnspokenError, match=f"Put elmo_2x4096.*weights.hdf5 from .* into {cache / 'elmo'}"):
                elmo_files.download()
            assert not list((cache / "elmo").glob("elmo*"))
            for source, name in zip(elmo_files.find_files(folder), elmo_files.PUBLISHED, strict=True):
                shutil.copy(source, site / name)
            elmo_files.download()
        finally:
            server.shutdown()
    assert ElmoEmbedder("", (), "cpu", torch.float32).base.revision == elmo.base.revision
