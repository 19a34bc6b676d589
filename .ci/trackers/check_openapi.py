"""Checks recorded requests and answers against GitHub's OpenAPI description.

Usage: check_openapi.py DESCRIPTION < EXCHANGES, where each line of EXCHANGES is an object with
method, target, request, status and response. Prints the id of each operation that was used.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from openapi_schema_validator import OAS30Validator  # type: ignore[import-not-found,unused-ignore]

API = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))


def resolve(node: Any) -> Any:
    if "$ref" not in node:
        return node
    _, _, section, name = node["$ref"].split("/")
    return API["components"][section][name]


def validate(value: Any, schema: Any) -> None:
    OAS30Validator({"allOf": [schema], "components": API["components"]}).validate(value)


def operation_for(method: str, path: str) -> Any:
    """The operation whose path fits with the fewest variables."""
    fitting = [t for t in API["paths"] if re.fullmatch(re.sub(r"\{[^}]+\}", "[^/]+", t), path)]
    return API["paths"][min(fitting, key=lambda template: template.count("{"))][method.lower()]


def check(exchange: Any) -> str:
    target = urlsplit(exchange["target"])
    operation = operation_for(exchange["method"], target.path)
    parameters = {p["name"]: p["schema"] for p in map(resolve, operation["parameters"])}
    for name, text in parse_qsl(target.query):
        validate(int(text) if text.isdigit() else text, parameters[name])
    if exchange["request"] is not None:
        validate(exchange["request"], operation["requestBody"]["content"]["application/json"]["schema"])
    answer = resolve(operation["responses"][str(exchange["status"])])
    validate(exchange["response"], answer["content"]["application/json"]["schema"])
    return str(operation["operationId"])


if __name__ == "__main__":
    print(*sorted({check(json.loads(line)) for line in sys.stdin}), sep="\n")
