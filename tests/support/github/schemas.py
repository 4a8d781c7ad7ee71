"""GitHub's published schemas and example payloads."""

import copy
import json
import subprocess
from functools import cache
from pathlib import Path

from graphql import build_schema
from openapi_schema_validator import OAS30Validator, oas30_format_checker

ROOT = Path(__file__).parents[3]
FOLDER = ROOT / ".tools" / "github-schemas"


def _text(name):
    if not (FOLDER / name).exists():
        done = subprocess.run([ROOT / ".ci" / "schemas.sh"], capture_output=True, text=True, check=False)
        assert done.returncode == 0, f".ci/schemas.sh needs npm and its registry:\n{done.stderr}"
    return (FOLDER / name).read_text(encoding="utf-8")


@cache
def graphql_schema():
    return build_schema(_text("graphql-16.0.0.graphql"), assume_valid=True, no_location=True)


@cache
def _openapi():
    return json.loads(_text("openapi-24.0.0.json"))


@cache
def _webhooks():
    return {entry["name"]: entry["examples"] for entry in json.loads(_text("webhooks-7.6.1.json"))}


def example_payload(event, action=None):
    examples = _webhooks()[event]
    return copy.deepcopy(next((entry for entry in examples if entry.get("action") == action), examples[0]))


def example_payloads(event):
    return copy.deepcopy(_webhooks()[event])


def _resolve(node):
    while "$ref" in node:
        path, node = node["$ref"].split("/")[1:], _openapi()
        for step in path:
            node = node[step]
    return node


def _problems(schema, value):
    validator = OAS30Validator(schema | {"components": _openapi()["components"]}, format_checker=oas30_format_checker)
    return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value)]


def request_problems(method, route, query, body):
    operation = _openapi()["paths"][route][method.lower()]
    known = {entry["name"]: entry["schema"] for entry in map(_resolve, operation["parameters"])}
    problems = [f"unknown parameter {name}" for name in query if name not in known]
    for name in query.keys() & known.keys():
        problems += _problems(known[name], int(query[name]) if known[name].get("type") == "integer" else query[name])
    if "requestBody" in operation:
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        problems += _problems(schema | {"additionalProperties": False}, body)
    return problems


def reply_problems(method, route, status, body):
    """The description lists few of the errors that an operation gives; those have the common form."""
    responses = _openapi()["paths"][route][method.lower()]["responses"]
    if str(status) not in responses:
        return _problems({"$ref": "#/components/schemas/basic-error"}, body) if status >= 400 else [f"status {status}"]
    content = _resolve(responses[str(status)]).get("content")
    return _problems(content["application/json"]["schema"], body) if content else []
