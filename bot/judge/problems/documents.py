"""Checking what `problem.json` and `cases.json` say, and what callers of the Python API pass."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from judge.errors import InputError
from judge.problems.types import TOLERANCE, Case, Problem
from judge.prose import code
from judge.settings.values import key

T = TypeVar("T")

MAX_CASES = 10_000
MAX_SOLUTIONS = 200
MAX_NESTING = 100
_KINDS: dict[type, str] = {str: "text", bool: "true or false", list: "a list", float: "a number"}
_PYTHON = re.compile(r"py(thon)?[\s0-9.]*", re.IGNORECASE)


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError(f"the key {json.dumps(repeated(name for name, _ in pairs))} is given twice in one object")
    return mapping


def repeated(names: Iterable[str]) -> str | None:
    return next((name for name, times in Counter(names).items() if times > 1), None)


def parse_json(text: str, source: str) -> object:
    try:
        return json.loads(text, object_pairs_hook=_unique_keys)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        hint = " Remove the Markdown fence around it." if text.lstrip().startswith("```") else ""
        raise InputError(f"{code(source)} is not valid JSON at {where}: {code(error.msg)}.{hint}") from None
    except ValueError as error:
        raise InputError(f"{code(source)} cannot be read: {code(str(error))}.") from None
    except RecursionError:
        raise InputError(f"{code(source)} is nested more than {MAX_NESTING} deep.") from None


class Fields:
    """One JSON object. Its keys may be in any letter case, and those that we do not know are left alone."""

    def __init__(self, document: object, where: str) -> None:
        if not isinstance(document, Mapping):
            raise InputError(f"{where} must be an object, in braces.")
        if twice := repeated(key(str(name)) for name in document):
            raise InputError(f"{where} gives {code(twice)} twice. Keep one.")
        self.values = {key(str(name)): value for name, value in document.items()}
        self.where = where

    def get(self, name: str, kind: type[T], default: T | None = None) -> T:
        """The field's value. Without a default it is required."""
        value = self.values.get(name)
        if isinstance(value, str):
            value = value.strip() or None
        if value is None:
            if default is None:
                raise InputError(f"{self.where} has no {code(name)}.")
            return default
        if kind is float and type(value) is int and abs(value) < 1e300:
            value = float(value)
        if kind is list and isinstance(value, tuple):
            value = list(value)
        if not isinstance(value, kind):
            raise InputError(f"{self.where}: {code(name)} must be {_KINDS[kind]}, not {code(repr(value), 60)}.")
        if isinstance(value, str) and re.search("[\0\ud800-\udfff]", value):
            raise InputError(f"{self.where}: {code(name)} holds a NUL or half of a surrogate pair.")
        return value


def parse_problem(fields: Fields, default_slug: str) -> Problem:
    slug = fields.get("slug", str, default_slug)
    problem = Problem(
        slug=slug,
        title=fields.get("title", str, slug),
        language=fields.get("language", str, "python"),
        entrypoint=fields.get("entrypoint", str),
        description=fields.get("description", str, ""),
        reference_complexity=fields.get("reference_complexity", str, ""),
        security_sensitive=fields.get("security_sensitive", bool, False),
    )
    if not _PYTHON.fullmatch(problem.language):
        raise InputError(f"{fields.where}: `language` is {code(problem.language)}, but solutions must be in Python.")
    if not all(part.isidentifier() for part in problem.entrypoint.split(".")):
        raise InputError(f"{fields.where}: `entrypoint` must be a function's name, not {code(problem.entrypoint)}.")
    return problem


def _check_data(value: object, where: str) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        inner: list[object] = []
        for item in level:
            if isinstance(item, list | tuple | dict):
                inner.extend(item.values() if isinstance(item, dict) else item)
        if not (level := inner):
            return
    raise InputError(f"{where} is nested more than {MAX_NESTING} deep.")


def _parse_case(document: object, number: int, source: str) -> Case:
    fields = Fields(document, f"Case {number} of {code(source)}")
    name = fields.values.get("name")
    case = Case(
        name=str(name) if type(name) is int else fields.get("name", str, f"case-{number}"),
        arguments=fields.get("input", list),
        expected=fields.values.get("expected"),
        raises=fields.get("raises", str, ""),
        any_order=fields.get("any_order", bool, False),
        tolerance=fields.get("tolerance", float, TOLERANCE),
    )
    if "expected" not in fields.values and not case.raises:
        raise InputError(f"{fields.where} has neither `expected` nor `raises`.")
    if case.raises and case.expected is not None:
        raise InputError(f"{fields.where} has both `expected` and `raises`. Keep one.")
    if case.any_order and not isinstance(case.expected, list | tuple):
        raise InputError(f"{fields.where} has `any_order`, so `expected` must be a list.")
    if not 0 <= case.tolerance < float("inf"):
        raise InputError(f"{fields.where}: `tolerance` must be a finite number, 0 or more.")
    _check_data([*case.arguments, case.expected], fields.where)
    try:
        case.call  # noqa: B018 - packed now, so that a refusal can name the case
    except ValueError:
        raise InputError(f"{fields.where}: `input` must be plain data, such as lists, numbers and text.") from None
    return case


def parse_cases(document: object, source: str) -> tuple[Case, ...]:
    if not isinstance(document, list | tuple) or not document:
        raise InputError(f"{code(source)} must be a list of at least one case.")
    if len(document) > MAX_CASES:
        raise InputError(f"{code(source)} has more than the limit of {MAX_CASES:,} cases.")
    return tuple(_parse_case(entry, number, source) for number, entry in enumerate(document, 1))


def check_labels(labels: Sequence[str], source: str) -> None:
    if not labels:
        raise InputError(f"{code(source)} has no solution to judge.")
    if len(labels) > MAX_SOLUTIONS:
        raise InputError(f"{code(source)} has more than the limit of {MAX_SOLUTIONS} solutions.")
    if (twice := repeated(labels)) is not None:
        raise InputError(f"In {code(source)}, the label {code(twice)} is repeated. Give each solution its own.")
