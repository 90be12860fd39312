import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time

import pytest


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_shutdown_finishes_the_request_in_flight_and_nothing_is_logged(tiny_model, stop):
    command = [sys.executable, "-m", "unspoken", "serve", "--port", "0", "--model", tiny_model, "--threads", "1"]
    environment = os.environ | {"UNSPOKEN_API_KEY": "the-key"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            port = int(re.search(rb"http://127\.0\.0\.1:(\d+)", server.stdout.readline())[1])
            busy, idle = (http.client.HTTPConnection("127.0.0.1", port, timeout=60) for _ in range(2))
            body = b'{"texts": ["there was a snake"]}'
            busy.request("POST", "/predict", body[:9], {"Content-Length": len(body), "Authorization": "Bearer the-key"})
            idle.request("POST", "/predict?text=snake", body)
            assert b"API key" in idle.getresponse().read()
            server.send_signal(stop)
            assert idle.sock.recv(1) == b""  # the shutdown has begun
            time.sleep(0.3)
            busy.send(body[9:])
            assert json.load(busy.getresponse())["predictions"][0]["label"] == "fear"
            assert (server.wait(30), server.stdout.read()) == (0, b"")
        finally:
            server.kill()


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "localhost.invalid"])
def test_another_host_needs_a_key(cli, monkeypatch, tmp_path, host):
    monkeypatch.setenv("UNSPOKEN_API_KEY", " ")
    result = cli("serve", "--host", host, "--model", tmp_path)  # with no model there, nothing can ever listen
    assert result.exit_code == 1 and "UNSPOKEN_API_KEY" in result.stderr


def test_a_taken_port_is_one_line(cli, tiny_model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1], "--model", tiny_model)
    assert result.exit_code == 1 and result.stderr.count("\n") == 1 and "--port" in result.stderr
