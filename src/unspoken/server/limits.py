"""How much the server takes on, and how it turns the rest away."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from fastapi import HTTPException, Request

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 2 * MEGABYTE
    texts: int = 1000  # in one request
    queue: int = 20_000  # texts that wait for the model
    file_bytes: int = 20 * MEGABYTE
    file_rows: int = 100_000
    body_seconds: float = 60  # so that a stalled client holds neither its place nor a shutdown for ever
    # Requests in flight. They are counted before their bodies are read, which bounds the memory for those.
    predictions: int = 512
    explanations: int = 64
    files: int = 2

    @property
    def unpacked_bytes(self) -> int:
        return 5 * self.file_bytes


class Room:
    """Places for work in flight, used from the event loop alone. An empty room takes work of any size."""

    def __init__(self, places: int) -> None:
        self._places = places
        self.taken = 0

    @contextmanager
    def take(self, places: int = 1) -> Iterator[None]:
        if self.taken and self.taken + places > self._places:
            raise HTTPException(503, "The server is busy. Try again in a moment.", {"Retry-After": "1"})
        self.taken += places
        try:
            yield
        finally:
            self.taken -= places


async def read_body(request: Request, most: int, seconds: float) -> bytearray:
    """A chunked body declares no length, so the bytes are counted as they come too."""
    body, declared = bytearray(), int(request.headers.get("content-length", 0))
    try:
        async with asyncio.timeout(seconds):
            if declared <= most:
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > most:
                        break
    except TimeoutError:
        raise HTTPException(408, f"The body took over {seconds:g} seconds.", {"Connection": "close"}) from None
    if max(declared, len(body)) > most:
        raise HTTPException(413, f"The limit is {most / MEGABYTE:g} MB a request.")
    return body
