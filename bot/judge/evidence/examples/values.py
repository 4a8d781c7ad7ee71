"""Values as people write them, and whether an outcome is such a value."""

import ast
import re
import warnings

from judge.types.trials import Behaviour

RAISES = "raises "  # before the name of an error that is wanted
STRING = r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*\""""
_CONSTANTS = {"true": "True", "false": "False", "null": "None", "undefined": "None"}
_IN_JAVASCRIPT = re.compile(rf"{STRING}|(?P<key>[A-Za-z_$][\w$]*)(?= *:)|(?P<word>\b[a-z]+\b)")
_NOTHING = ("None", "undefined")  # an outcome has no text for these
_NO_LITERAL = object()


def _as_python(found: re.Match[str]) -> str:
    return repr(found["key"]) if found["key"] else _CONSTANTS.get(found["word"], found[0])


def _literal(text: str) -> object:
    if "#" in re.sub(STRING, "", text):
        return _NO_LITERAL
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(_IN_JAVASCRIPT.sub(_as_python, text.strip()))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return _NO_LITERAL
    is_cut_short = "..." in text or "…" in text or (isinstance(value, tuple) and not text.startswith("("))
    return _NO_LITERAL if is_cut_short else value


def is_literal(text: str) -> bool:
    return _literal(text) is not _NO_LITERAL


def has_type_of(behaviour: Behaviour, value: str) -> bool:
    return not error_of(behaviour) and type(_literal(behaviour.text)) is type(_literal(value))


def compact(text: str) -> str:
    """People write the same value with other spaces and quotes."""
    return "".join(text.replace('"', "'").split()).strip("'")


def error_of(behaviour: Behaviour | None) -> str:
    return behaviour.text.partition(":")[0] if behaviour and behaviour.kind == "raises" else ""


def is_exactly(behaviour: Behaviour, value: str) -> bool:
    if error_of(behaviour) or value.startswith(RAISES):
        return value == RAISES + error_of(behaviour)
    if not behaviour.text:
        return value in _NOTHING
    given, written = _literal(behaviour.text), _literal(value)
    if given is _NO_LITERAL or written is _NO_LITERAL:
        return compact(behaviour.text) == compact(value)
    return type(given) is type(written) and given == written


def is_roughly(behaviour: Behaviour, value: str) -> bool:
    """Also `5` for `5.0` or `'5'`, and `0.333` for a third."""
    given, written = _literal(behaviour.text), _literal(value)
    if is_exactly(behaviour, value) or error_of(behaviour) or _NO_LITERAL in (given, written):
        return is_exactly(behaviour, value)
    if isinstance(given, float) and isinstance(written, float):
        return round(given, len(value.partition(".")[2])) == written and len(behaviour.text) > 12
    if isinstance(given, list | tuple) and isinstance(written, list | tuple):
        return list(given) == list(written)
    return given == written or (str(given) == str(written))


def are_comparable(text: str, value: str) -> bool:
    """If these differ, they are different values, and not one value written in two ways."""
    if is_literal(text) and (is_literal(value) or isinstance(_literal(text), str)):
        return True
    return re.sub(r"\d+", "0", compact(text)) == re.sub(r"\d+", "0", compact(value))
