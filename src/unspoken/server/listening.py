"""An app on a socket, under uvicorn."""

import socket

import uvicorn
from fastapi import FastAPI

from unspoken.core.errors import UnspokenError


def listen(host: str, port: int) -> socket.socket:
    """Opened here rather than by uvicorn, so that a taken port is one clear line and port 0 has a known number."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # the latter for a name that cannot be a host's
        reason = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise UnspokenError(f"Cannot listen on {host}, port {port}: {reason}. Change --host or --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        ws="none",
        access_log=False,  # a query string may hold a text
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # longer than clients and proxies keep an idle connection, so that they close it first
    )
    return uvicorn.Server(config)
