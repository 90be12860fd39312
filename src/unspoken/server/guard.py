"""What every request passes through: who may ask, what is counted, and what is logged when it fails."""

import hmac
import ipaddress
import logging
import os
import re
import time
import traceback

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unspoken.server.messages import Problem, encode
from unspoken.server.metrics import Metrics

_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]
_HOST = re.compile(r"(?:\[(.*)\]|([^:]*))(?::\d+)?")
log = logging.getLogger(__name__)


def is_loopback(host: str) -> bool:
    """By its spelling alone, since whoever owns a name can point it at this machine."""
    try:
        return host.lower() in ("127.0.0.1", "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, key: str | None, public: set[str], metrics: Metrics) -> None:
        self._app, self._public, self._metrics = app, public, metrics
        self._key = os.fsencode(key) if key else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, answered = time.perf_counter(), False

        async def counted(message: Message) -> None:
            nonlocal answered
            if not answered:
                answered, message["headers"] = True, [*message["headers"], *_HEADERS]
                route = getattr(scope.get("route"), "path", "other")
                self._metrics.answered(route, message["status"], time.perf_counter() - started)
            await send(message)

        try:
            await (self._refusal(scope) or self._app)(scope, receive, counted)
        except ClientDisconnect:
            pass
        except Exception as error:
            # An error's message may quote a text, so only its type and its place are logged.
            place = traceback.extract_tb(error.__traceback__)[-1]
            log.error(f"A request failed: {type(error).__name__} at {place.filename}:{place.lineno}.")
            if not answered:
                await encode(Problem("The server failed on this request."), 500)(scope, receive, counted)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = dict(scope["headers"])
        if self._key:  # another site cannot know the key, so its name and origin do not matter
            scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
            right = scheme.lower() == b"bearer" and hmac.compare_digest(given.strip(), self._key)
            if right or scope["path"] in self._public:
                return None
            problem = Problem("Send the API key in the header 'Authorization: Bearer KEY'.")
            return encode(problem, 401, {"WWW-Authenticate": "Bearer"})
        host = headers.get(b"host", b"")
        name = _HOST.fullmatch(host.decode("latin-1"))
        if not name or not is_loopback(name[1] or name[2] or ""):
            return encode(Problem("Without an API key, this server answers only as localhost or 127.0.0.1."), 403)
        if headers.get(b"origin") not in (None, b"http://" + host):
            return encode(Problem("Pages of other sites may not use this server."), 403)
        return None
