"""The JSON that goes in and out, and its description in OpenAPI."""

import json
from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import HTTPException, Response
from msgspec import Meta, Struct

from unspoken.analysis.explanation import Explanation
from unspoken.core.inputs import MAX_TEXT_CHARACTERS
from unspoken.core.labels import MAX_LABELS
from unspoken.core.records import Prediction

Text = Annotated[str, Meta(max_length=MAX_TEXT_CHARACTERS)]
Only = Annotated[tuple[str, ...], Meta(min_length=2, max_length=MAX_LABELS, description="Choose among these labels.")]
Message = TypeVar("Message", bound=Struct)


class PredictRequest(Struct, forbid_unknown_fields=True):
    texts: list[Text | None]
    only: Only | None = None
    min_confidence: Annotated[float, Meta(ge=0, le=1, description="Below this the label is `unsure`.")] = 0.0


class PredictResponse(Struct):
    predictions: list[Prediction]


class ExplainRequest(Struct, forbid_unknown_fields=True):
    text: Text
    only: Only | None = None
    label: Annotated[str, Meta(description="Explain this label rather than the predicted one.")] | None = None


class Health(Struct):
    status: str = "ok"


class Problem(Struct):
    detail: str


def decode(body: bytes | bytearray, kind: type[Message]) -> Message:
    """An error names the place that is wrong, never what stood there."""
    try:
        # Unlike msgspec's parser, the standard one accepts half of a cut-off emoji.
        return msgspec.convert(json.loads(body), kind)
    except msgspec.ValidationError as error:
        fields = ", ".join(kind.__struct_fields__)
        reason = "Unknown field" if "unknown field" in str(error) else str(error)
        raise HTTPException(422, f"{reason}. The body is a JSON object with the fields: {fields}.") from None
    except (ValueError, RecursionError):
        raise HTTPException(422, "The body is not valid JSON in UTF-8.") from None


def encode(message: object, status: int = 200, headers: Any = None) -> Response:
    return Response(msgspec.json.encode(message), status, headers, "application/json")


def content(kind: type) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{kind.__name__}"}}}}


def schemas(max_texts: int) -> dict[str, Any]:
    kinds = PredictRequest, PredictResponse, ExplainRequest, Explanation, Health, Problem
    _, found = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    found["PredictRequest"]["properties"]["texts"]["maxItems"] = max_texts
    return found
