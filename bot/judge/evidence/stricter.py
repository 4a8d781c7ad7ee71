"""Whether one assertion asks for all that another did. Both are known to pass on the same code."""

import re
from collections.abc import Iterable

# On text without spaces: what is compared exactly, in Python, JavaScript and Go.
_EXACT = re.compile(
    r"assert(?P<a>.+?)==.+|(?:\w+\.)*(?:assert\w*Equal|\w*[eE]qual|is)\((?:t,)?(?P<b>.+)\)"
    r"|expect\((?P<c>.+)\)\.(?:toBe|toEqual|toStrictEqual|to\.(?:deep\.)?equal)\(.+\)|(?P<d>.+?)!=.+"
)
_INEXACT = re.compile(r"approx|Almost|[nN]ot(?:Deep|Strict)*Equal|GreaterEqual|LessEqual|\|\||\bor\b|\bANY\b")
_CALL = re.compile(r"[\w.]+\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|[A-Za-z_][\w.]*")
_BOUND = re.compile(r"(.*?(>|<|Greater|Less).*?)(-?\d+(?:\.\d+)?)(\)?)")
_CONTAINS = re.compile(r"""(assert|.*(?:assertIn|toContain)\()['"](.+?)['"]((?:in|,|\)).*)""")


def _bare(assertion: str) -> str:
    return "".join(assertion[:500].split())


def _pins(new: str, old: str) -> bool:
    """`new` gives the exact value of something that `old` only said something about."""
    exact = None if _INEXACT.search(new) else _EXACT.fullmatch(_bare(new))
    if not exact:
        return False
    subjects = _CALL.findall(re.sub(r"""(["']).*?\1(?=[,)\]}]|$)(?![^(]*\))""", "", exact[exact.lastgroup or 0]))
    text = _bare(old).removeprefix("assert")
    whole = [subject for subject in subjects[:2] if subject not in ("True", "False", "None", "true", "false")]
    found = any(
        re.search(rf"(?:(?<![\w.])|(?<=['\"]in)){re.escape(subject)}(?:is|in|not|(?![\w(]))", text) for subject in whole
    )
    # `f(x)[0] == 1` pins only a part of `f(x)`.
    return found and not any(f"{subject}{part}" in _bare(new) for subject in whole for part in "[.")


def _tightens(new: str, old: str) -> bool:
    """The same check with a higher floor, a lower ceiling or a longer text to find."""
    if re.search(r"\bnot\b|Not|!", new):
        return False
    now, was = _BOUND.fullmatch(_bare(new)), _BOUND.fullmatch(_bare(old))
    if now and was and now[1] == was[1]:
        return (float(now[3]) > float(was[3])) == (now[2] in (">", "Greater"))
    now, was = _CONTAINS.fullmatch(_bare(new)), _CONTAINS.fullmatch(_bare(old))
    return bool(now and was and (now[1], now[3]) == (was[1], was[3]) and was[2] in now[2])


def implied(old: str, new: Iterable[str]) -> bool:
    return any(_pins(each, old) or _tightens(each, old) for each in new)
