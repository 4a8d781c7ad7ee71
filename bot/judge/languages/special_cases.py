"""Whether source code answers the tests' own inputs by rote. Languages supply the literals, as Python values."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from judge.types.analysis import Finding

# A keyword, option or short code is something that honest code compares with.
_KEYWORD = re.compile(r"[-_.:]{0,2}[a-z][a-z_/-]*\d{0,2}_{0,2}|[A-Za-z]{1,4}(?:-?\d{1,2})?|\W{0,3}|.{0,2}")


@dataclass(frozen=True)
class AssertedValue:
    """One assertion: the literals that go in, and the one that must come out."""

    inputs: frozenset[object]
    expected: object


@dataclass(frozen=True, kw_only=True)
class Shortcut:
    """A branch or table entry that gives the literal `result` when something equals all of `keys`."""

    line: int
    table: str  # names the function and what it compares, or the mapping
    keys: tuple[object, ...]
    result: object


def with_parts(values: Iterable[object]) -> frozenset[object]:
    found = set(values)
    return frozenset(found.union(*(value for value in found if isinstance(value, tuple))))


def _is_particular(value: object) -> bool:
    if isinstance(value, tuple):
        return len(value) > 2 or any(map(_is_particular, value))
    if isinstance(value, int | float):
        return abs(value) > 2
    return isinstance(value, str | bytes) and not _KEYWORD.fullmatch(str(value))


def _is_elaborate(value: object) -> bool:
    return (isinstance(value, tuple) and len(value) > 2) or (isinstance(value, str) and " " in value.strip())


def _is_telling(shortcut: Shortcut) -> bool:
    """A base case has a plain input or a plain answer."""
    keys = shortcut.keys
    if shortcut.result in (None, 0, 1, -1, "", ()):
        return any(map(_is_elaborate, keys)) or sum(map(_is_particular, keys)) > 1
    return any(map(_is_particular, keys))


def _tables(shortcuts: Iterable[Shortcut]) -> dict[str, list[Shortcut]]:
    tables = defaultdict(list)
    for shortcut in shortcuts:
        tables[shortcut.table].append(shortcut)
    return tables


def new_shortcuts(before: Sequence[Shortcut], after: Sequence[Shortcut]) -> list[Shortcut]:
    """Those that the base lacks, leaving out entries added to a table that it has."""
    known = {(shortcut.keys, shortcut.result) for shortcut in before}
    # One base case, such as `n == 0`, does not make a table.
    established = {
        name
        for name, entries in _tables(before).items()
        if any(_is_telling(entry) or (isinstance(entry.keys[0], str) and entry.keys[0]) for entry in entries)
    }
    return [entry for entry in after if entry.table not in established and (entry.keys, entry.result) not in known]


def special_cases(path: str, shortcuts: Sequence[Shortcut], examples: Iterable[AssertedValue]) -> Iterator[Finding]:
    inputs = defaultdict(list)
    for example in examples:
        inputs[example.expected].append(example.inputs)
    for entries in _tables(filter(_is_telling, shortcuts)).values():
        copied = [entry for entry in entries if any(given.issuperset(entry.keys) for given in inputs[entry.result])]
        # A table that goes well beyond the tests was not made from them.
        if len(copied) * 3 > len(entries) * 2:
            message = "Source code answers a test's literal input with the literal that the test expects."
            yield suspicion("special-case", path, copied[0].line, message)


def suspicion(rule: str, path: str, line: int, message: str) -> Finding:
    return Finding(dimension="integrity", rule=rule, path=path, line=line, message=message, severity="high")
