"""`unspoken serve`."""

import os
import signal
from typing import Annotated

import typer

from unspoken.classifier import load
from unspoken.cli.console import say
from unspoken.cli.options import Device, ModelName, Threads
from unspoken.core.errors import UnspokenError, needs_extra


def serve(
    model: ModelName = "fast",
    host: Annotated[str, typer.Option(help="Any but a loopback address needs UNSPOKEN_API_KEY.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    max_texts: Annotated[int, typer.Option(min=1, help="Texts in one request.")] = 1000,
    max_queue: Annotated[int, typer.Option(min=1, help="Texts that may wait for the model.")] = 20_000,
    max_body: Annotated[int, typer.Option(min=1, metavar="MB", help="The size of a JSON request.")] = 2,
    max_file: Annotated[int, typer.Option(min=1, metavar="MB", help="The size of an uploaded file.")] = 20,
    threads: Threads = None,
    device: Device = "cpu",
) -> None:
    """Serve a model over HTTP, with a page for trying texts and labelling files."""
    with needs_extra("serve"):
        from unspoken.server.app import create_app
        from unspoken.server.guard import is_loopback
        from unspoken.server.limits import MEGABYTE, Limits
        from unspoken.server.listening import listen, server_for, url_of

    key = os.environ.get("UNSPOKEN_API_KEY", "").strip()
    if not key and not is_loopback(host):
        raise UnspokenError(f"Other machines can reach --host {host}. Set UNSPOKEN_API_KEY to a long random key first.")
    classifier = load(model, threads=threads, device=device)
    limits = Limits(body_bytes=max_body * MEGABYTE, texts=max_texts, queue=max_queue, file_bytes=max_file * MEGABYTE)
    server = server_for(create_app(classifier, key=key, limits=limits))
    with listen(host, port) as listener:
        # Uvicorn raises a signal again once it has shut down. With these handlers that ends in a normal exit.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: setattr(server, "should_exit", True))
        say(f"Serving {model} at {url_of(listener)}{' with an API key' * bool(key)}. Stop with Ctrl+C.")
        server.run([listener])
