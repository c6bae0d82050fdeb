"""The OpenAPI document, with what FastAPI cannot see in a route's signature."""

from typing import Any

from fastapi import FastAPI
from fastapi.routing import APIRoute

from playforms.api.envelopes import read_body
from playforms.api.routes.records import Routes


def complete(app: FastAPI) -> dict[str, Any]:
    if app.openapi_schema:
        return app.openapi_schema
    document = FastAPI.openapi(app)
    for route in app.routes:
        if isinstance(route, APIRoute) and route.include_in_schema:
            for method in route.methods or ():
                _describe(route, document["paths"][route.path_format][method.lower()])
    return document


def _describe(route: APIRoute, operation: dict[str, Any]) -> None:
    parameters = operation.setdefault("parameters", [])
    for name in route.param_convertors.keys() - {each["name"] for each in parameters}:
        schema = {"type": "integer" if name == "id" else "string"}
        parameters.append({"name": name, "in": "path", "required": True, "schema": schema})
    if any(each.call is read_body for each in route.dependant.dependencies):
        body: dict[str, Any] = {"type": "object"}
        if isinstance(routes := getattr(route.endpoint, "__self__", None), Routes):
            body = routes.kind.model_json_schema()
            needed = body.pop("required", []) if "PUT" not in (route.methods or ()) else []
            body["required"] = [name for name in needed if name not in routes.fixed]
        operation["requestBody"] = {"content": {"application/json": {"schema": body}}}
