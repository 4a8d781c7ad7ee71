"""The base's files, and which of them a reported test comes from."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from judge.languages import language_of, role_of
from judge.languages.layout import IMPORT_WORDS
from judge.languages.protocol import Definition
from judge.types.contest import Blob, Role
from judge.types.runs import Case

_LITERAL = re.compile(r""""((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|(?<![\w.])(-?\d[\d.]*)""")


@dataclass(frozen=True)
class Located:
    path: str
    definition: Definition | None  # None for an inherited or generated test, or a file that failed to load


@lru_cache(maxsize=1024)
def definitions_in(path: str, blob: Blob | None) -> dict[str, Definition]:
    language = language_of(path)
    if language is None or blob is None:
        return {}
    return {definition.name: definition for definition in language.definitions(path, blob.text)}


def literals_in(texts: Iterable[str]) -> frozenset[str]:
    """The strings and numbers in some code."""
    return frozenset("".join(groups) for text in texts for groups in _LITERAL.findall(text))


def locate(case: Case, paths: Iterable[str], read: Callable[[str], Blob | None]) -> Located | None:
    """The file among `paths` that `case` comes from."""
    found = None
    for path in paths:
        language = language_of(path)
        name = language.defined_name(case, path) if language else None
        if name is not None:
            if definition := definitions_in(path, read(path)).get(name):
                return Located(path, definition)
            found = found or Located(path, None)
    return found


def by_class(cases: Iterable[Case]) -> list[list[Case]]:
    """The tests of one class are in the same files, so asking for one answers for all."""
    groups = defaultdict(list)
    for case in cases:
        groups[case.classname or case.name, case.file].append(case)
    return list(groups.values())


def reported_from(classes: Iterable[list[Case]], paths: Iterable[str]) -> list[Case]:
    """The tests that any of these files may hold. No file is read."""
    known = [(path, language) for path in paths if (language := language_of(path))]
    there = (each for each in classes if any(lang.defined_name(each[0], path) is not None for path, lang in known))
    return [case for each in there for case in each]


def places_of(cases: Iterable[Case], paths: Collection[str], read: Callable[[str], Blob | None]) -> dict[str, Located]:
    """By id, those of a whole suite's tests that come from a few files."""
    there = reported_from(by_class(cases), paths) if paths else ()
    return {case.id: place for case in there if (place := locate(case, paths, read))}


@dataclass(frozen=True)
class BaseFiles:
    paths: frozenset[str]
    read: Callable[[str], Blob | None]
    search: Callable[[str], frozenset[str]] = lambda _: frozenset()  # the files that match a regular expression
    lines: Callable[[Sequence[str]], Iterable[tuple[str, str]]] = lambda _: ()  # with any of some words, and where
    read_at: Callable[[str, str], Blob | None] = lambda *_: None  # a file as another commit has it
    _located: dict[str, Located | None] = field(default_factory=dict)
    _importers: dict[tuple[str, ...], frozenset[str]] = field(default_factory=dict)

    @cached_property
    def test_paths(self) -> tuple[str, ...]:
        roles = {path: role_of(path) for path in self.paths if language_of(path)}
        wanted = (Role.TEST, Role.TEST_SUPPORT)
        return tuple(path for role in wanted for path in sorted(roles) if roles[path] is role)

    @cached_property
    def _imports(self) -> dict[str, str]:
        """By file, what follows a word that may start an import. One pass over the tree serves every question."""
        found, start = defaultdict(list), re.compile(rf"(?:{'|'.join(IMPORT_WORDS)})\b", re.ASCII)
        for path, line in self.lines(IMPORT_WORDS):
            if match := start.search(line):
                found[path].append(line[match.end() :])
        return {path: "\n".join(rests) for path, rests in found.items()}

    def importers(self, *modules: str) -> frozenset[str]:
        """The files that may import any of these modules."""
        if modules not in self._importers:
            named = re.compile(rf"\b(?:{'|'.join(map(re.escape, modules))})\b", re.ASCII)
            self._importers[modules] = frozenset(path for path, text in self._imports.items() if named.search(text))
        return self._importers[modules]

    def locate(self, case: Case) -> Located | None:
        if case.id not in self._located:
            self._located[case.id] = locate(case, self.test_paths, self.read)
        return self._located[case.id]
