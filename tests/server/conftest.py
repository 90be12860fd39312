"""Real servers on free loopback ports."""

import threading
from contextlib import ExitStack, contextmanager

import httpx2
import pytest

import unspoken
from unspoken.server.app import create_app
from unspoken.server.limits import Limits
from unspoken.server.listening import listen, server_for, url_of


@contextmanager
def running(classifier, key=None, **limits):
    server = server_for(create_app(classifier, key=key, limits=Limits(**limits)))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        with httpx2.Client(base_url=url_of(listener), trust_env=False, verify=False, timeout=60) as client:
            thread.start()
            try:
                client.get("/health")
                yield client
            finally:
                server.should_exit = True
        thread.join()


@pytest.fixture(scope="session")
def model(tiny_model):
    return unspoken.load(tiny_model, threads=1)


@pytest.fixture(scope="module")
def client(model):
    with running(model) as client:
        yield client


@pytest.fixture
def start(model):
    """Starts a server with other settings, and gives its client."""
    with ExitStack() as stack:
        yield lambda classifier=model, **settings: stack.enter_context(running(classifier, **settings))
