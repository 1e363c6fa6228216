"""The OpenAPI description, for the model that is being served."""

from typing import Any

from pydantic import TypeAdapter

from lexchain.data.texts import Texts
from lexchain.model.decisions import Reason
from lexchain.model.model import Model
from lexchain.tasks.columns import as_records
from lexchain.tasks.explain.explanation import Explanation
from lexchain.web.serving.loading import Served
from lexchain.web.serving.questions import ExplainRequest, PredictRequest

REFUSALS = {
    "400": "The body is not JSON.",
    "401": "The token is missing or wrong.",
    "413": "The request is past a limit.",
    "422": "The JSON does not have the fields that the model needs.",
    "500": "A plugin failed on one of the texts.",
    "503": "The server is overloaded. Try again after the seconds in Retry-After.",
}
_SCHEMAS = "#/components/schemas/"


def description(served: Served, needs_token: bool) -> dict[str, Any]:
    model = served.model
    kinds: list[Any] = [PredictRequest, ExplainRequest, Explanation]
    adapters: list[Any] = [(kind, "validation", TypeAdapter(kind)) for kind in kinds]
    schemas = TypeAdapter.json_schemas(adapters, ref_template=_SCHEMAS + "{model}")[1]["$defs"]
    example: dict[str, Any] = {"texts": ["My parcel is late"]}
    if model.headers.context:
        example["context"] = dict.fromkeys(model.headers.context, [""])

    def post(summary: str, request: str, result: str) -> dict[str, Any]:
        results = _object(results={"type": "array", "items": {"$ref": _SCHEMAS + result}})
        refusals = {status: _response(text, {"$ref": _SCHEMAS + "Error"}) for status, text in REFUSALS.items()}
        body = {"application/json": {"schema": {"$ref": _SCHEMAS + request}, "example": example}}
        responses = {"200": _response("One result for each text, in order.", results), **refusals}
        return {"summary": summary, "requestBody": {"required": True, "content": body}, "responses": responses}

    def get(summary: str, schema: dict[str, Any], media: str = "application/json") -> dict[str, Any]:
        return {"summary": summary, "responses": {"200": _response(summary, schema, media)}}

    operations = {
        "predict": ("post", post("Label texts.", "PredictRequest", "Result")),
        "explain": ("post", post("The words for and against each text's label.", "ExplainRequest", "Explanation")),
        "health": ("get", get("The server is ready.", _object(status={"const": "ok"})) | {"security": []}),
        "info": ("get", get("The model, its promise, and drift.", {"type": "object"})),
        "metrics": ("get", get("Metrics for Prometheus.", {"type": "string"}, "text/plain")),
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "lexchain", "version": served.id},
        "paths": {f"/{name}": {verb: {"operationId": name, **rest}} for name, (verb, rest) in operations.items()},
        "security": [{"token": []}] if needs_token else [],
        "components": {
            "schemas": schemas | {"Result": _result(model), "Error": _object(error={"type": "string"})},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _result(model: Model) -> dict[str, Any]:
    known = {
        "predicted": {"type": ["string", "number", "boolean", "null"], "description": "null for a blank or no code."},
        "confidence": {"type": ["number", "null"], "minimum": 0, "maximum": 1},
        "decision": {"enum": [*dict.fromkeys(reason.decision for reason in Reason), None]},
        "reason": {"enum": list(dict.fromkeys(reason.shown for reason in Reason))},
    }
    blank = model.decide(Texts([""], {name: [""] for name in model.headers.context}))
    columns = {name: known.get(name, {"type": ["string", "null"]}) for name in as_records(model, blank)[0]}
    return _object(**columns) | {"description": "The columns of `lexchain predict`. `top` and `wide` add more."}


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _response(text: str, schema: dict[str, Any], media: str = "application/json") -> dict[str, Any]:
    return {"description": text, "content": {media: {"schema": schema}}}
