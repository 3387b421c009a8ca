"""Completes the OpenAPI description with credentials, and with a typed route for each contract."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote

from brain._gateway.capabilities import Capabilities, Capability

_ANY_CONTRACT = "/fire/{alias}"
_SCHEMAS = "#/components/schemas/"

Document = dict[str, Any]


def describe(document: Document, of_open_routes: Document, capabilities: Capabilities) -> Document:
    paths, schemas = dict(document["paths"]), dict(document["components"]["schemas"])
    for path, operations in of_open_routes["paths"].items():
        paths[path] = paths[path] | {method: paths[path][method] | {"security": []} for method in operations}
    general = paths[_ANY_CONTRACT]["post"]
    for each in capabilities.by_alias.values():
        if each.least_role != "system":
            paths[f"/fire/{quote(each.alias, safe=':')}"] = {"post": _operation(each, general, schemas)}
    token = {"type": "http", "scheme": "bearer", "description": "From `brain tokens create NAME`."}
    return document | {
        "paths": paths,
        "security": [{"token": []}],
        "components": {"schemas": schemas, "securitySchemes": {"token": token}},
    }


def _operation(contract: Capability, general: Document, schemas: Document) -> Document:
    name = re.sub(r"[^\w.-]", ".", contract.alias, flags=re.ASCII)
    responses = dict(general["responses"])
    if contract.reply_schema is not None:
        reply = _enter(contract.reply or f"{name}.result", contract.reply_schema, schemas)
        answered = {"allOf": [{"$ref": f"{_SCHEMAS}Fired"}, {"properties": {"reply": reply}}]}
        responses["200"] = {"description": "The reply", "content": {"application/json": {"schema": answered}}}
    receivers = ", ".join(receiver["alias"] for receiver in contract.receivers)
    use = f"For {receivers}." if receivers else "It is emitted."
    body = {"application/json": {"schema": _enter(name, contract.schema, schemas)}}
    return {
        "operationId": f"fire.{name}",
        "tags": [contract.module],
        "summary": contract.alias,
        "description": f"{contract.description}\n\n{use}".strip(),
        "parameters": [each for each in general["parameters"] if each["in"] != "path"],
        "requestBody": {"required": True, "content": body},
        "responses": responses,
        "x-least-role": contract.least_role,
    }


def _enter(name: str, schema: Document, schemas: Document) -> Document:
    """Each contract keeps its own definitions, since two modules may have models of one name."""

    def moved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: moved(each) for key, each in value.items()}
        if isinstance(value, list):
            return [moved(each) for each in value]
        is_reference = isinstance(value, str) and value.startswith("#/$defs/")
        return value.replace("#/$defs/", f"{_SCHEMAS}{name}.", 1) if is_reference else value

    schemas[name] = entered = moved(schema)
    schemas |= {f"{name}.{inner}": each for inner, each in entered.pop("$defs", {}).items()}
    return {"$ref": _SCHEMAS + name}
