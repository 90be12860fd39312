import socket
from dataclasses import asdict

import pytest

SECRET = "my private diary"


def test_answers_are_those_of_the_python_api(client, model):
    texts = ["a snake", "", None, "I was [#TRIGGERWORD#] when my gift 😍", "это очень страшно"]
    for options in ({}, {"only": ["joy", "sad"]}, {"min_confidence": 1}):
        answer = client.post("/predict", json={"texts": texts, **options}).json()
        assert answer == {"predictions": [asdict(each) for each in model.predict(texts, **options)]}
    assert client.post("/predict", json={"texts": []}).json() == {"predictions": []}
    answer = client.post("/explain", json={"text": "a 😍 snake", "label": "joy"}).json()
    assert answer == asdict(model.explain("a 😍 snake", label="joy"))


def test_half_an_emoji_is_no_error(client, model):
    answer = client.post("/predict", content=rb'{"texts": ["a snake \ud83d"]}').json()
    assert answer["predictions"] == [asdict(model.predict(["a snake"])[0])]
    assert client.post("/explain", content=rb'{"text": "a snake \ud83d"}').json()["text"] == "a snake"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (f'{{"texts": "{SECRET}"}}', "Expected `array`"),
        (f'{{"texts": ["{SECRET}", 3]}}', "texts[1]"),
        (f'{{"texts": ["{SECRET * 7000}"]}}', "100000"),
        (f'{{"texts": {[SECRET] * 1001}}}'.replace("'", '"'), "limit is 1,000"),
        (f'{{"{SECRET}": 1}}', "Unknown field"),
        (f'{{"texts": ["{SECRET}"], "only": ["joy", "glee"]}}', "Unknown label 'glee'"),
        (f'{{"texts": ["{SECRET}"], "min_confidence": NaN}}', "min_confidence"),
        (r'{"texts": [], "only": ["joy", "\ud83d"]}', "Unknown label"),
        (SECRET, "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        (b'{"texts": ["\xe9"]}', "UTF-8"),
    ],
    ids=range(11),
)
def test_a_bad_request_is_told_why_without_its_texts(client, capfd, body, reason):
    response = client.post("/predict", content=body)
    assert response.status_code == 422 and reason in response.json()["detail"]
    assert SECRET not in response.text + "".join(capfd.readouterr())


@pytest.mark.parametrize("path", ["/predict", "/explain", "/file"])
def test_a_large_body_is_refused_whether_or_not_it_is_chunked(start, path):
    client = start(body_bytes=1000, file_bytes=1000)
    assert client.post(path, content=b" " * 1001).status_code == 413
    assert client.post(path, content=iter([b" " * 600] * 2)).status_code == 413
    assert client.post("/predict", content=iter([b'{"texts":', b"[]}".ljust(991)])).status_code == 200


def test_a_stalled_body_loses_its_place(start):
    client = start(body_seconds=0.2, predictions=1)
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30) as stalled:
        stalled.sendall(b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
        assert stalled.recv(12) == b"HTTP/1.1 408"
    assert client.post("/predict", json={"texts": ["a"]}).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "site.invalid", "Origin": "http://site.invalid"}, 403),
        ({"Host": "127.0.0.1.site.invalid"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:10"}, 403),
        ({"Origin": "https://site.invalid"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_without_a_key_other_sites_are_kept_out(client, headers, status):
    response = client.post("/predict", json={"texts": ["a"]}, headers=headers)
    assert response.status_code == status and "access-control-allow-origin" not in response.headers


def test_a_key_guards_all_but_the_page_and_health(start):
    client = start(key="the-key")
    for given in (b"", b"Bearer", b"Bearer the-ke", b"Basic the-key", b"Bearer \xe9"):
        for method, path in (("POST", "/predict"), ("POST", "/explain"), ("POST", "/file"), ("GET", "/metrics")):
            assert client.request(method, path, headers={"Authorization": given}).status_code == 401
    headers = {"Authorization": "Bearer the-key", "Host": "site.invalid"}
    assert client.post("/predict", json={"texts": ["a"]}, headers=headers).status_code == 200
    assert client.get("/health").json() == {"status": "ok"}
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]
    assert client.get("/docs", follow_redirects=True).text == client.get("/").text
    assert client.get("/openapi.json").json()["security"] == [{"key": []}]


def test_metrics_count_requests_and_hold_nothing_that_a_client_chose(start):
    client = start()
    client.post("/predict", json={"texts": ["diary", "a snake"]})
    client.get("/diary")
    metrics = client.get("/metrics").text
    assert 'unspoken_requests_total{route="/predict",status="200"} 1.0' in metrics
    assert 'unspoken_requests_total{route="other",status="404"} 1.0' in metrics
    assert "unspoken_batch_texts_sum 2.0" in metrics and "diary" not in metrics
