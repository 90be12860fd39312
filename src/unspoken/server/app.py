"""The routes."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from unspoken.analysis.explanation import Explanation
from unspoken.classifier import Classifier
from unspoken.core.errors import UnspokenError
from unspoken.server import messages
from unspoken.server.batching import Batcher
from unspoken.server.files import MEDIA_TYPES, Upload, label_file
from unspoken.server.guard import Guard
from unspoken.server.limits import Limits, Room, read_body
from unspoken.server.messages import ExplainRequest, Health, PredictRequest, PredictResponse, Problem, content
from unspoken.server.metrics import Metrics

_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}
_POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_PUBLIC = {*_PAGE, "/health", "/openapi.json", "/docs"}
_PROBLEMS = {
    401: "The API key is missing or wrong.",
    403: "Without a key, the Host or Origin header names another site.",
    408: "The body came too slowly.",
    413: "The body is too large.",
    422: "The request is not valid.",
    503: "The queue is full. Retry-After says when to try again.",
}
_BINARY = {"schema": {"type": "string", "format": "binary"}}


def create_app(classifier: Classifier, *, key: str | None = None, limits: Limits | None = None) -> FastAPI:
    """Without `key`, the app answers only under this machine's own names."""
    app = FastAPI(
        title="unspoken",
        summary="Tells which emotion a text conveys, even when no word names it.",
        version=version("unspoken"),
        docs_url=None,  # both viewers load their scripts from other sites
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        exception_handlers={UnspokenError: _refuse},
        generate_unique_id_function=lambda route: route.name,
    )
    limits, metrics = limits or Limits(), Metrics()
    app.add_middleware(Guard, key=key, public=_PUBLIC, metrics=metrics)
    _add_model(app, classifier, limits, metrics)
    _add_status(app, metrics)
    _add_page(app)
    _describe(app, limits, key)
    return app


def _add_model(app: FastAPI, classifier: Classifier, limits: Limits, metrics: Metrics) -> None:
    # Each route has its own room and thread, so a long file never stands in front of a short text.
    batcher = Batcher(classifier, limits.queue, metrics)
    predictions, explanations, files = Room(limits.predictions), Room(limits.explanations), Room(limits.files)
    explainer, labeller = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    @app.post("/predict", **_operation(content(PredictRequest), content(PredictResponse)))
    async def predict(request: Request) -> Response:
        """A prediction for each text, in order."""
        with predictions.take():
            asked = messages.decode(await read_body(request, limits.body_bytes, limits.body_seconds), PredictRequest)
            if len(asked.texts) > limits.texts:
                raise HTTPException(422, f"There are {len(asked.texts):,} texts; the limit is {limits.texts:,}.")
            return messages.encode(PredictResponse(await batcher.predict(asked)))

    @app.post("/explain", **_operation(content(ExplainRequest), content(Explanation)))
    async def explain(request: Request) -> Response:
        """The prediction for one text, and how much each token drove it."""
        with explanations.take():
            asked = messages.decode(await read_body(request, limits.body_bytes, limits.body_seconds), ExplainRequest)
            work = partial(classifier.explain, asked.text, label=asked.label, only=asked.only)
            return messages.encode(await asyncio.wrap_future(explainer.submit(work)))

    formats = {"content": dict.fromkeys(MEDIA_TYPES.values(), _BINARY)}

    @app.post("/file", **_operation({"content": {"application/octet-stream": _BINARY}}, formats))
    async def file(
        request: Request, name: str = "", text_column: str = "", sheet: str = "", encoding: str = ""
    ) -> Response:
        """The file in the body, with the columns that `predict` adds. The ending of `name` hints at its format."""
        with files.take():
            data = await read_body(request, limits.file_bytes, limits.body_seconds)
            upload = Upload(name, text_column=text_column or None, sheet=sheet or None, encoding=encoding or "utf-8")
            return await asyncio.wrap_future(labeller.submit(label_file, data, upload, classifier, limits))


def _add_status(app: FastAPI, metrics: Metrics) -> None:
    @app.get("/health", response_class=Response, responses={200: content(Health)})
    async def health() -> Response:
        """Answers once the model is loaded, however busy it is."""
        return messages.encode(Health())

    @app.get("/metrics", name="metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    async def counts() -> Response:
        """Counts and timings in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _add_page(app: FastAPI) -> None:
    headers = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "same-origin"}
    for path, (name, kind) in _PAGE.items():
        body = (Path(__file__).parent / "page" / name).read_bytes()
        app.add_route(path, Response(body, headers=headers, media_type=kind), ["GET"])  # type: ignore[arg-type]
    app.add_route("/docs", lambda request: RedirectResponse("./#api"), ["GET"])


def _operation(body: dict[str, Any], answer: dict[str, Any]) -> dict[str, Any]:
    """FastAPI is told of the bodies but does not handle them: its way is slower, and echoes texts in its errors."""
    problems = {status: {"description": meaning, **content(Problem)} for status, meaning in _PROBLEMS.items()}
    return {
        "response_class": Response,
        "responses": {200: answer, **problems},
        "openapi_extra": {"requestBody": {"required": True, **body}},
    }


def _describe(app: FastAPI, limits: Limits, key: str | None) -> None:
    description = app.openapi()
    description["components"] = {"schemas": messages.schemas(limits.texts)}
    if key:
        description["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        description["security"] = [{"key": []}]
        description["paths"]["/health"]["get"]["security"] = []


async def _refuse(request: Request, error: Exception) -> Response:
    """The library's messages name the command's flags, which are fields and parameters here."""
    detail = re.sub(r"--(only|sheet|encoding|text-column)\b", lambda flag: flag[1].replace("-", "_"), str(error))
    return messages.encode(Problem(detail.encode(errors="replace").decode()), 422)
