"""tox's settings in TOML, as the sections of its ini form."""

import ast
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from judge.languages.python.layout import strings

_MOST_ENVIRONMENTS = 100
_MOST_VALUES = 2000  # references may run in a circle, or multiply


class _Unreadable(Exception):
    pass


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _evaluated(node: ast.expr, name: str) -> object:
    """A condition in the environment `name`, on Linux and with no variable set."""
    match node:
        case ast.BoolOp(op=operator, values=values):
            return (all if isinstance(operator, ast.And) else any)(_evaluated(each, name) for each in values)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return not _evaluated(operand, name)
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as operator], comparators=[right]):
            return (_evaluated(left, name) == _evaluated(right, name)) == isinstance(operator, ast.Eq)
        case ast.Constant(value=value):
            return value
        case ast.Name(id="env_name"):
            return name
        case ast.Attribute(value=ast.Name(id=space), attr=key) | ast.Subscript(ast.Name(id=space), ast.Constant(key)):
            return key in (*name.split("-"), "linux") if space == "factor" else ""
    raise _Unreadable


@dataclass
class _Resolver:
    document: Mapping[str, Any]
    tox: Mapping[str, Any]
    values_left: int = _MOST_VALUES

    def settings(self, name: str) -> dict[str, Any]:
        return _table(self.tox.get("env_run_base")) | _table(_table(self.tox.get("env")).get(name))

    def resolved(self, value: object, name: str) -> object:
        self.values_left -= 1
        if self.values_left < 0:
            raise _Unreadable
        if isinstance(value, dict) and "replace" in value:
            return self.replacement(value, name)
        if isinstance(value, dict):
            return {key: self.resolved(item, name) for key, item in value.items()}
        if not isinstance(value, list):
            return value
        items: list[object] = []
        for item in value:
            result = self.resolved(item, name)
            items += result if isinstance(result, list) and _table(item).get("extend") else [result]
        return [item for item in items if item not in ("", [])]

    def replacement(self, table: Mapping[str, Any], name: str) -> object:
        match table:
            case {"replace": "ref", "env": str(other), "key": str(key)}:
                return self.resolved(self.settings(other).get(key, []), other)
            case {"replace": "ref", "of": list(keys)}:
                found: object = self.document
                for key in strings(keys):
                    found = _table(found).get(key, [])
                return self.resolved(found, name)
            case {"replace": "posargs" | "env"}:
                return self.resolved(table.get("default", ""), name)
            case {"replace": "if", "condition": str(condition)}:
                holds = _evaluated(ast.parse(condition[:500], mode="eval").body, name)
                return self.resolved(table.get("then" if holds else "else", ""), name)
        raise _Unreadable


def _as_text(value: object) -> str:
    """A line for each variable, command or other item."""
    if isinstance(value, dict):
        return "\n".join(f"{key}={item}" for key, item in value.items() if not isinstance(item, dict | list))
    if isinstance(value, list):
        return "\n".join(shlex.join(map(str, item)) if isinstance(item, list) else _as_text(item) for item in value)
    return str(value)


def _section(document: Mapping[str, Any], tox: Mapping[str, Any], name: str) -> dict[str, str]:
    section = {}
    for key, value in _Resolver(document, tox).settings(name).items():
        try:
            section[key] = _as_text(_Resolver(document, tox).resolved(value, name))
        except (_Unreadable, SyntaxError, ValueError, RecursionError):
            section[key] = "{unreadable}"  # as any other substitution that the reader does not know
    return section


def sections_of(document: Mapping[str, Any], *place: str) -> dict[str, dict[str, str]]:
    """`place` is the path to tox's own table in the document."""
    tox = document
    for key in place:
        tox = _table(tox.get(key))
    if not tox.keys() & {"env", "env_run_base"}:
        return {}
    listed = strings(tox.get("env_list"))
    sections = {"tox": {"env_list": "\n".join(listed)}, "testenv": _section(document, tox, "py")}
    sections[".".join([*place, "env_run_base"])] = sections["testenv"]  # its name in a reference within a string
    for name in list(dict.fromkeys([*_table(tox.get("env")), *listed]))[:_MOST_ENVIRONMENTS]:
        sections[f"testenv:{name}"] = sections[".".join([*place, "env", name])] = _section(document, tox, name)
    return sections
