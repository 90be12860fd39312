import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest

from unspoken import Classifier


class Held(Classifier):
    """A real model that waits until it is let go, so that requests pile up behind the first."""

    def __init__(self, folder):
        super().__init__(folder, threads=1)
        self.calls, self.entered, self.go = [], threading.Event(), threading.Event()

    def predict(self, texts, **options):
        self.calls.append(texts)
        self.entered.set()
        assert self.go.wait(30)
        if "poison" in texts:
            raise RuntimeError(f"cannot score {texts}")
        return super().predict(texts, **options)


@pytest.fixture
def held(tiny_model):
    return Held(tiny_model)


def piled_up(client, held, bodies, meanwhile=lambda: None):
    with ThreadPoolExecutor(len(bodies) + 1) as pool:
        pool.submit(client.post, "/predict", json={"texts": ["first"]})
        assert held.entered.wait(30)
        responses = [pool.submit(client.post, "/predict", json=body) for body in bodies]
        waiting, deadline = 1 + sum(len(body["texts"]) for body in bodies), time.monotonic() + 30
        while f"unspoken_queue_texts {waiting}.0" not in client.get("/metrics").text:
            assert time.monotonic() < deadline
        meanwhile()
        held.go.set()
        return [response.result() for response in responses]


def test_waiting_requests_share_a_call_and_each_gets_its_own_answers(start, held, model, tiny_rows):
    bodies = [{"texts": tiny_rows[0][10 * size : 11 * size]} for size in range(1, 7)]
    bodies += [{"texts": ["a snake"], "only": ["joy", "sad"]}, {"texts": ["my gift"], "min_confidence": 1}]
    for body, response in zip(bodies, piled_up(start(held), held, bodies), strict=True):
        assert response.json()["predictions"] == [asdict(each) for each in model.predict(**body)]
    assert sorted(map(len, held.calls)) == [1, 1, 1, 21]


def test_a_failing_request_spares_its_batch_and_is_logged_without_its_text(start, held, caplog, capfd, monkeypatch):
    monkeypatch.setattr(logging.getLogger("unspoken"), "propagate", True)
    monkeypatch.setattr(logging.getLogger("unspoken"), "handlers", [])
    bodies = [{"texts": ["a snake"]}, {"texts": ["poison"]}, {"texts": ["a"], "only": ["x", "y"]}, {"texts": ["gift"]}]
    responses = piled_up(start(held), held, bodies)
    assert [response.status_code for response in responses] == [200, 500, 422, 200]
    assert "RuntimeError" in caplog.text
    assert "poison" not in caplog.text + responses[1].text + "".join(capfd.readouterr())


@pytest.mark.parametrize("limits", [{"queue": 3}, {"predictions": 2}])
def test_a_full_queue_says_when_to_come_back(start, held, limits):
    client = start(held, **limits)

    def one_more():
        refused = client.post("/predict", json={"texts": ["c"]})
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert client.get("/health").status_code == client.post("/explain", json={"text": "a"}).status_code == 200

    assert piled_up(client, held, [{"texts": ["a", "b"]}], one_more)[0].status_code == 200
    assert client.post("/predict", json={"texts": ["c"] * 5}).status_code == 200
