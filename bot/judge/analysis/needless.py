"""Code that a patch adds and does not need: what nothing uses, copies of what exists, and thin layers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from posixpath import commonpath

from judge.analysis.project import Project, is_shipped
from judge.languages import language_of, role_of
from judge.languages.outline import Declaration, Outline
from judge.languages.trees import reachable
from judge.types.contest import Blob, FileChange, Role
from judge.types.facts import Fact

FEWEST_LINES = 4  # of unused code
FEWEST_PUBLIC_LINES = 30  # below this, public code that nothing names is taken for new interface
FEWEST_LAYERS = 3
SMALLEST_COPY = 10  # tokens; shorter functions are alike by chance
MOST_FILES = 2000  # that are searched for originals and callers, the nearest first
MOST_PARSED = 30  # of those, for one function
_MOST_LISTED = 10
_WORD = re.compile(r"[\w$]+")


@dataclass(frozen=True)
class _Declared:
    path: str
    it: Declaration

    @property
    def name(self) -> str:
        return f"{self.it.owner}.{self.it.name}" if self.it.owner else self.it.name


def _outline(path: str, text: str) -> Outline:
    language = language_of(path)
    return language.outline(path, text) if language and text else Outline()


def _text(blob: Blob | None) -> str:
    return blob.text if blob else ""


def _added_words(change: FileChange) -> set[str]:
    lines = _text(change.after).split("\n")
    return {word for number in change.added for line in lines[number - 1 : number] for word in _WORD.findall(line)}


class _Patch:
    def __init__(self, sources: Sequence[FileChange], patch: Sequence[FileChange], project: Project) -> None:
        self.files, self._sources = project.after(patch), sources
        self.outlines = {change.path: _outline(change.path, _text(change.after)) for change in sources}
        before = [_outline(change.base_path, _text(change.before)) for change in sources]
        old = {(each.owner, each.name) for outline in before for each in outline.declarations}
        self.declared = [_Declared(path, it) for path, outline in self.outlines.items() for it in outline.declarations]
        added = {change.path: set(change.added) for change in sources}
        self.new = [
            each
            for each in self.declared
            if (each.it.owner, each.it.name) not in old and each.it.line in added[each.path]
            if is_shipped(each.path) and not each.path.endswith(".pyi")
        ]
        others = [change for change in patch if change.path not in self.outlines or not language_of(change.path)]
        tests = [change for change in others if role_of(change.path) in (Role.TEST, Role.TEST_SUPPORT)]
        self.tested = set[str]().union(*map(_added_words, tests))
        # Named by the issue, the documentation, a configuration or a list of exports.
        self.announced = set(_WORD.findall(project.issue))
        self.announced.update(*(_added_words(change) for change in others if change not in tests))
        self.announced.update(*(outline.exports for outline in self.outlines.values()))

    @cached_property
    def nearest_sources(self) -> list[str]:
        here = self.new[0].path
        paths = [path for path in self.files.paths if language_of(path) and role_of(path) is Role.SOURCE]
        return sorted(paths, key=lambda path: (-len(commonpath([path, here])), path))[:MOST_FILES]

    def with_methods(self, chosen: Sequence[_Declared]) -> list[_Declared]:
        owners = {each.name for each in chosen}
        return [each for each in self.new if each in chosen or each.it.owner in owners]

    @cached_property
    def hooks(self) -> set[str]:
        """A class that extends one from outside the patch may be found by a framework."""
        new_names, found = {each.name for each in self.new}, set[str]()
        for each in self.new:
            if each.it.is_hook or any(base not in new_names or base in found for base in each.it.bases):
                found.add(each.name)
        return found

    def unreachable(self) -> Iterator[tuple[str, range]]:
        for change in self._sources:
            spans = self.outlines[change.path].unreachable if is_shipped(change.path) else ()
            yield from ((change.path, span) for span in spans if set(span) <= set(change.added))


def _unused(patch: _Patch, *, public_too: bool) -> list[_Declared]:
    """Names are matched as words, so a doubt counts as a use."""
    new = set(patch.new)
    roots = patch.announced.union(*(outline.uses for outline in patch.outlines.values()))
    roots.update(*(each.it.uses for each in patch.declared if each not in new))
    new_names = {each.name for each in new}
    uses: dict[str, set[str]] = {}
    for each in patch.new:
        it = each.it
        goes_with_class = bool(it.owner) and (it.is_public or it.is_hook)
        uses.setdefault(it.name, set()).update(() if goes_with_class else it.uses)
        if goes_with_class:
            (uses.setdefault(it.owner, set()) if it.owner in new_names else roots).update({it.name, *it.uses})
        elif each.name in patch.hooks or it.name in patch.tested or (it.is_public and not public_too):
            roots.add(it.name)
    used = reachable(roots, uses)
    unused = [each for each in patch.new if each.it.name not in used and not each.it.owner]
    gone = {each.name for each in unused}
    methods = [each for each in patch.new if each.it.owner and each.it.owner not in gone and each.it.name not in used]
    return unused + [each for each in methods if not _is_called_elsewhere(each, patch)]


def _is_called_elsewhere(method: _Declared, patch: _Patch) -> bool:
    """By a base class, in a file that the patch leaves alone or outside the project."""
    classes = {each.name: each.it for each in patch.declared if not each.it.owner}
    owner = classes.get(method.it.owner)
    if owner is None or any(base not in classes or classes[base].bases for base in owner.bases):
        return True
    return any(method.it.name in patch.files.read(path) for path in patch.nearest_sources if path != method.path)


def _original(copy: _Declared, patch: _Patch) -> _Declared | None:
    """A function with the same code, which is still there and which the copy's callers could use."""
    shape = copy.it.shape
    words = {token for token in shape if token in copy.it.uses}
    paths = (path for path in patch.nearest_sources if language_of(path) is language_of(copy.path) and is_shipped(path))
    likely = (path for path in paths if all(word in patch.files.read(path) for word in words))
    for path in islice(likely, MOST_PARSED):
        for each in (_Declared(path, it) for it in _outline(path, patch.files.read(path)).declarations):
            if each.it.shape == shape and not each.it.owner and each not in patch.new:
                return each
    return None


def _copies(patch: _Patch) -> dict[_Declared, _Declared]:
    functions = [each for each in patch.new if len(each.it.shape) >= SMALLEST_COPY]
    return {each: original for each in functions if (original := _original(each, patch))}


def _layers(patch: _Patch, charged: Sequence[_Declared]) -> list[_Declared]:
    new_names = {each.name for each in patch.new}
    own = [each for each in patch.new if each not in charged and each.name not in patch.announced | patch.hooks]
    layers = [each for each in own if each.it.is_thin or each.it.forwards_to in new_names]
    return layers if len(layers) >= FEWEST_LAYERS else []


def _size(declared: Sequence[_Declared]) -> int:
    return sum(each.it.size for each in declared)


def _fact(id: str, named: Sequence[_Declared], lines: int, **more: object) -> Fact:
    values = {"names": [each.name for each in named[:_MOST_LISTED]], "count": len(named), "lines": lines, **more}
    return Fact(id, path=named[0].path, line=named[0].it.line, values=values)


def needless_code(sources: Sequence[FileChange], changes: Sequence[FileChange], project: Project) -> Iterator[Fact]:
    """Each line is charged once."""
    patch = _Patch(sources, changes, project)
    copies = _copies(patch)
    unused = _unused(patch, public_too=True)
    layers = _layers(patch, unused)
    if not (copies or layers) and _size(patch.with_methods(unused)) < FEWEST_PUBLIC_LINES:
        unused = _unused(patch, public_too=False)
    unused = [each for each in unused if each not in copies]
    charged = [each for each in patch.with_methods(unused) if each not in copies]
    if _size(charged) >= FEWEST_LINES:
        yield _fact("unused-code", unused, _size(charged))
    if dead := [(path, span) for path, span in patch.unreachable() if len(span) > 1]:
        lines = sum(len(span) for _, span in dead)
        yield Fact("unreachable-code", path=dead[0][0], line=dead[0][1].start, values={"lines": lines})
    if copies:
        original = next(iter(copies.values()))
        where = {"original": original.name, "original_path": original.path, "original_line": original.it.line}
        yield _fact("copied-code", list(copies), _size(list(copies)), **where)
    if layers:
        inside = [each for each in patch.with_methods(layers) if each not in charged and each not in copies]
        yield _fact("needless-layers", layers, _size(inside))
