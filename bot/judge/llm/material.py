"""What a model must read to write inputs for one patch. Nothing has to run for it."""

import difflib
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from judge.evidence.base_files import BaseFiles, definitions_in
from judge.languages import language_of, role_of, role_of_change
from judge.languages.dependents import module_of
from judge.types.contest import FileChange, MergedCandidate, Role

RUNNABLE = ("python", "javascript")  # the languages in which inputs can be run
_LONGEST_PART, _MARGIN = 200, 40  # lines; of a longer function, only those around a line of interest are shown
_MOST_CALLING_FILES, _CALLERS_A_NAME, _SAMPLE_TESTS = 12, 4, 2


@dataclass(frozen=True)
class _Part:
    """A function, or the head of a class, up to the next one."""

    path: str
    name: str
    owner: str
    numbers: range
    lines: Sequence[str]  # of the whole file

    def around(self, wanted: Sequence[int]) -> str:
        shown = self.numbers
        if len(shown) > _LONGEST_PART:
            shown = range(max(shown.start, wanted[0] - _MARGIN), min(shown.stop, wanted[-1] + _MARGIN))
        place = f"{self.path}:{shown.start}" + (f", in {self.owner}" if self.owner else "")
        return "\n".join([f"--- {place}", *self.lines[shown.start - 1 : shown.stop - 1]]).rstrip()


def _with_decorators(lines: Sequence[str], number: int) -> int:
    """The line at which a definition starts."""
    first = number
    while first > 1 and lines[first - 2].strip():
        first -= 1
    return first if lines[first - 1].lstrip().startswith("@") else number


def _parts(path: str, text: str) -> Iterator[_Part]:
    language, lines = language_of(path), text.split("\n")
    declared = language.outline(path, text).declarations if language else ()
    names = {1: ("", "")} | {_with_decorators(lines, each.line): (each.name, each.owner) for each in declared}
    starts = sorted(names)
    for start, stop in zip(starts, [*starts[1:], len(lines) + 1], strict=True):
        yield _Part(path, *names[start], range(start, stop), lines)


def _lines(change: FileChange) -> tuple[list[str], list[str]]:
    return change.before.text.split("\n") if change.before else [], change.after.text.split(
        "\n"
    ) if change.after else []


def _diff(changes: Sequence[FileChange]) -> str:
    files = (difflib.unified_diff(*_lines(each), each.base_path, each.path, lineterm="") for each in changes)
    return "\n".join(line for file in files for line in file)


@dataclass(frozen=True)
class Material:
    candidate: MergedCandidate
    base: BaseFiles

    def _changes(self, role: Role) -> list[FileChange]:
        return [each for each in self.candidate.changes if role_of_change(each) is role]

    @cached_property
    def language(self) -> str:
        """That of most of its changed source. Empty if no input could be run on it."""
        languages = (language_of(each.path) for each in self._changes(Role.SOURCE))
        counts = Counter(each.name.lower() for each in languages if each and each.name.lower() in RUNNABLE)
        return max(counts, key=counts.__getitem__, default="")

    @cached_property
    def source_diff(self) -> str:
        return _diff(self._changes(Role.SOURCE))

    @property
    def tests_diff(self) -> str:
        return _diff(self._changes(Role.TEST))

    @cached_property
    def _changed(self) -> list[tuple[_Part, list[int]]]:
        """Each changed function as the patch leaves it, with its changed lines."""
        found = []
        for change in self._changes(Role.SOURCE):
            before, after = _lines(change)
            edits = [each for each in difflib.SequenceMatcher(None, before, after).get_opcodes() if each[0] != "equal"]
            numbers = [n for *_, start, stop in edits for n in range(min(start + 1, stop), stop + 1)]
            for part in _parts(change.path, "\n".join(after)) if after else ():
                if own := [number for number in numbers if number in part.numbers]:
                    found.append((part, own))
        return found

    @property
    def functions(self) -> str:
        return "\n\n".join(part.around(numbers) for part, numbers in self._changed)

    @property
    def callers(self) -> str:
        """Functions of the base that name a changed one, the nearest first."""
        changed = {(part.path, part.owner, part.name) for part, _ in self._changed}
        names = sorted({owner if name.startswith("__") else name for _, owner, name in changed} - {""})
        if not names:
            return ""
        mention = re.compile(rf"(?<!def )(?<!class )\b(?:{'|'.join(map(re.escape, names))})\b")
        homes = {path for path, _, _ in changed}
        paths = {path for path, line in self.base.lines(names) if role_of(path) is Role.SOURCE and mention.search(line)}

        def distance(path: str) -> tuple[int, str]:
            return -max(len(posixpath.commonpath([path, home])) for home in homes), path

        shown, times = [], Counter[str]()
        for path in sorted(paths, key=distance)[:_MOST_CALLING_FILES]:
            for part in _parts(path, self._text(path)):
                hits = [(n, found[0]) for n in part.numbers if (found := mention.search(part.lines[n - 1]))]
                wanted = [(number, name) for number, name in hits if times[name] < _CALLERS_A_NAME]
                if wanted and part.name and (path, part.owner, part.name) not in changed:
                    times[wanted[0][1]] += 1
                    shown.append(part.around([wanted[0][0]]))
        return "\n\n".join(shown)

    @cached_property
    def test_path(self) -> str:
        """A test file of the base: one that the patch adds to, or else one near the changed source."""
        known = [path for path in self.base.test_paths if role_of(path) is Role.TEST and self._is_ours(path)]
        edited = [each for each in self._changes(Role.TEST) if each.base_path in known]
        if edited:
            return max(edited, key=lambda each: len(each.added)).base_path
        modules = sorted({module_of(each.path) for each in self._changes(Role.SOURCE)})
        users = self.base.importers(*modules)
        return max(known, key=lambda path: (any(each in path for each in modules), path in users), default="")

    @property
    def test_file(self) -> str:
        """Its imports and set-up, and a few tests from where the patch adds its own."""
        edits = [each for each in self._changes(Role.TEST) if each.base_path == self.test_path]
        near = next((line for each in edits for line in each.added[-1:]), 1)
        tests = definitions_in(self.test_path, self.base.read(self.test_path)).values()
        nearest = sorted(tests, key=lambda each: abs(each.line - near))
        samples, others = nearest[:_SAMPLE_TESTS], nearest[_SAMPLE_TESTS:]
        hidden = {number for each in others for number in range(each.span[0], each.span[1] + 1)}
        classes = {each.name.partition(".")[0] for each in others} - {each.name.partition(".")[0] for each in samples}
        for part in _parts(self.test_path, self._text(self.test_path)):
            if (part.owner or part.name) in classes and self.language == "python":
                hidden.update(part.numbers)
        kept = (line for number, line in enumerate(self._text(self.test_path).split("\n"), 1) if number not in hidden)
        return re.sub(r"\n{3,}", "\n\n", "\n".join(kept))

    @property
    def test_support(self) -> str:
        """The helpers in its folder that it imports, or that the runner loads for it."""
        folder, text = posixpath.dirname(self.test_path), self._text(self.test_path)
        beside = [path for path in self.base.test_paths if posixpath.dirname(path) == folder and path != self.test_path]
        imported = {"conftest", *re.findall(r"""(?:from [\w.]*\.|from \. import |['"]\./)(\w+)""", text)}
        return "\n\n".join(f"--- {path}\n{self._text(path)}" for path in beside if module_of(path) in imported)

    def _is_ours(self, path: str) -> bool:
        language = language_of(path)
        return language is not None and language.name.lower() == self.language

    def _text(self, path: str) -> str:
        blob = self.base.read(path)
        return blob.text if blob else ""
