import numpy as np
import pytest


@pytest.fixture(scope="session")
def vector_file(tiny_rows, tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "words.txt"
    random = np.random.default_rng(0)
    words = sorted({word.lower() for text in tiny_rows[0] for word in text.split()})
    path.write_text("".join(f"{word} {' '.join(map(str, random.normal(size=24).round(3)))}\n" for word in words))
    return path


@pytest.fixture(scope="session")
def small(vector_file):
    """Settings that train in a moment."""
    return {
        "embedder": f"vectors:{vector_file}",
        "hidden": 16,
        "head": [16],
        "epochs": 1,
        "learning_rate": 0.03,
        "word_dropout": 0.1,
        "hidden_dropout": 0.1,
        "mixed_precision": False,
    }


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UNSPOKEN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
