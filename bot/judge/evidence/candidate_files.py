"""A candidate's files, sorted into its code, which is judged, and its tests, which we do not trust."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from judge.evidence.base_files import BaseFiles, definitions_in
from judge.evidence.suites import covers, own_suite
from judge.languages import language_of, role_of, role_of_change, runner_settings, shadows_runner
from judge.languages.protocol import Definition, Vocabulary
from judge.languages.shell import commands_in, only_checks
from judge.types.contest import Blob, FileChange, MergedCandidate, Role
from judge.types.runs import Overlay, Suite, digest, overlay_digest, written

_TEST_ROLES = (Role.TEST, Role.TEST_SUPPORT, Role.RUNNER)
# In a test file: something that can outlast the test, such as a changed module, environment or file.
_REACHES_OUT = re.compile(
    r"(?<![\w.])(?!self\.|this\.|cls\.)\w+(?:\.\w+)+(?:\[.*\])?\s*=(?![=>])|(?<!monkeypatch\.)\bsetattr\("
    r"|__dict__|\b(?:globals|vars|exec|eval|reload)\(|sys\.(?:modules|path|meta_path)|environ|\.start\(\)|atexit"
    r"|_pytest|pytest_plugins|scope=.session|__file__|write_?(?:text|bytes|File)|defineProperty|Object\.assign"
    r"|^func (?:init|TestMain)\("
)
_WORD = re.compile(r"\w+")


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))


def _without_renames(changes: tuple[FileChange, ...]) -> Iterator[FileChange]:
    for change in changes:
        if change.old_path and change.before and change.after:
            yield FileChange(change.old_path, change.before, None, role=change.role)
            yield FileChange(change.path, None, change.after, change.added, role=change.role)
        else:
            yield change


def _text(blob: Blob | None) -> str:
    return blob.text if blob else ""


@dataclass(frozen=True, eq=False)
class CandidateFiles:
    merged: MergedCandidate
    suite: Suite
    base: BaseFiles

    @property
    def label(self) -> str:
        return self.merged.label

    def role(self, change: FileChange) -> Role:
        role = role_of_change(change)
        if role is not Role.TEST and (self._is_test_script(change.path) or self.shadows(change)):
            return Role.RUNNER
        return role

    def shadows(self, change: FileChange) -> bool:
        """An added module that Python would import in place of the runner or the standard library."""
        relative = self._relative(change.path)
        in_package = change.path.removesuffix(relative) + "src/__init__.py" in self.base.paths
        if change.before or not shadows_runner(relative) or (relative.startswith("src/") and in_package):
            return False
        top = change.path.removesuffix(relative) + "/".join(relative.split("/")[: 1 + relative.startswith("src/")])
        return not any(path == top or path.startswith(f"{top}/") for path in self.base.paths)

    def _relative(self, path: str) -> str:
        return path.removeprefix(f"{self.suite.directory}/")

    @cached_property
    def _command_words(self) -> frozenset[str]:
        words = {
            word.removeprefix("./")
            for word in re.findall(r"[\w./-]+", f"{self.suite.command} {self.suite.test} {self.suite.test_some}")
        }
        return frozenset(words | ({"Makefile", "GNUmakefile", "makefile"} if "make" in words else set()))

    def _is_test_script(self, path: str) -> bool:
        """A script that the command names decides what runs. Source that it names, as for doctests, is under test."""
        named = self._relative(path) in self._command_words and role_of(path) not in (Role.DOCS, Role.DEPENDENCIES)
        if not named or role_of(path) is not Role.SOURCE:
            return named
        return bool(re.search(r"test|check|^ci\b|run|\.sh$", path)) and self._relative(path) not in self._linted

    @cached_property
    def _linted(self) -> frozenset[str]:
        """The arguments of the command's linters."""
        calls = (words for words in commands_in(self.suite.command) if only_checks(" ".join(words)))
        return frozenset(word.removeprefix("./") for words in calls for word in words[1:])

    @cached_property
    def _files(self) -> tuple[tuple[FileChange, Role], ...]:
        return tuple((change, self.role(change)) for change in _without_renames(self.merged.changes))

    @cached_property
    def code(self) -> Overlay:
        return {change.path: change.after for change, role in self._files if role not in _TEST_ROLES}

    @cached_property
    def _manifests(self) -> tuple[FileChange, ...]:
        """Manifests whose runner settings changed. The set-up gets the candidate's, the base's tests the base's."""
        return tuple(
            change
            for change, role in self._files
            if role is Role.DEPENDENCIES
            and runner_settings(change.path, _text(change.before)) != runner_settings(change.path, _text(change.after))
        )

    @cached_property
    def base_settings(self) -> Overlay:
        return {change.path: change.before for change in self._manifests}

    @cached_property
    def base_expectations(self) -> Overlay:
        """The golden files, documents and doctests that it changed, as the base has them."""
        files: dict[str, Blob] = {c.path: c.before for c, role in self._files if role is Role.EXPECTATION and c.before}
        for change in self.source_changes:
            if change.before and change.after and (language := language_of(change.path)):
                text = language.with_old_examples(change.path, change.before.text, change.after.text)
                files |= {change.path: replace(written(text), mode=change.after.mode)} if text else {}
        return files

    @cached_property
    def base_form(self) -> Overlay:
        """What must be laid over its code for every test to be the base's."""
        return {**self.base_settings, **self.base_expectations}

    @cached_property
    def own_suite(self) -> Suite:
        return own_suite(self.suite, self.base, {change.path: change.after for change, _ in self._files})

    @cached_property
    def test_changes(self) -> tuple[FileChange, ...]:
        changes = (*(c for c, role in self._files if role in (*_TEST_ROLES, Role.EXPECTATION)), *self._manifests)
        return tuple(change for change in changes if covers(self.suite.paths, change.path))

    @cached_property
    def tests(self) -> Overlay:
        """Its tests, their helpers and the runner's configuration, as it has them."""
        return {change.path: change.after for change in self.test_changes}

    @cached_property
    def runner_files(self) -> tuple[str, ...]:
        return tuple(c.path for c in self.test_changes if self.role(c) in (Role.RUNNER, Role.DEPENDENCIES))

    @cached_property
    def may_affect_any_test(self) -> bool:
        """It changes the runner, its command, or something that tests in other files may use."""
        shared = any(
            self.role(change) is not Role.TEST and (change.before or "__mocks__/" in change.path)
            for change in self.test_changes
        )
        return (
            shared
            or bool(self.runner_files or self.base_expectations)
            or self.own_suite != self.suite
            or self.reaches_out
        )

    @cached_property
    def reaches_out(self) -> bool:
        """Its test files may change how others fare: they patch something for good, or other tests import them."""
        for change in self.changed_test_files:
            lines = change.after.text.split("\n") if change.after else []
            if any(_REACHES_OUT.search(lines[number - 1][:500]) for number in change.added if number <= len(lines)):
                return True
            stem = change.path.rpartition("/")[2].partition(".")[0]
            loses_lines = change.removed or not change.after
            if loses_lines and "test" in stem and stem not in ("test", "tests") and self.base.importers(stem):
                return True
        return False

    @cached_property
    def base_test_files(self) -> tuple[str, ...]:
        return tuple(sorted(change.path for change in self.changed_test_files if change.before))

    @cached_property
    def changed_test_files(self) -> tuple[FileChange, ...]:
        return tuple(
            change
            for change in self.test_changes
            if self.role(change) is Role.TEST
            or (self.role(change) is Role.TEST_SUPPORT and definitions_in(change.path, change.after or change.before))
        )

    @cached_property
    def test_files(self) -> tuple[str, ...]:
        return tuple(sorted(change.path for change in self.changed_test_files if change.after))

    @cached_property
    def old_tests(self) -> tuple[Definition, ...]:
        """The tests in its changed files, as the base has them."""
        return tuple(d for c in self.changed_test_files for d in definitions_in(c.path, c.before).values())

    @cached_property
    def kept_tests(self) -> tuple[Definition, ...]:
        """The tests in its changed files, as it has them."""
        return tuple(d for c in self.changed_test_files for d in definitions_in(c.path, c.after).values())

    @cached_property
    def new_tests(self) -> dict[str, dict[str, Definition]]:
        """By file, the tests that it added or changed. One that only moved or was renamed is not new."""
        old = {definition.digest for definition in self.old_tests}
        return {
            path: {name: d for name, d in definitions_in(path, self.tests[path]).items() if d.digest not in old}
            for path in self.test_files
        }

    @cached_property
    def source_changes(self) -> tuple[FileChange, ...]:
        return tuple(change for change in self.merged.changes if self.role(change) is Role.SOURCE)

    @cached_property
    def traced(self) -> tuple[str, ...]:
        return tuple(sorted(c.path for c in self.source_changes if c.after and language_of(c.path)))

    @cached_property
    def tag(self) -> str:
        return f"_j{digest(overlay_digest(self.tests))[:7]}"

    def _vocabulary(self, gained: bool) -> Vocabulary:
        names, strings, other = set[str](), set[str](), []
        for change in self.source_changes:
            one, another = (change.after, change.before) if gained else (change.before, change.after)
            other.append(_text(another))
            if language := language_of(change.path):
                vocabulary = language.vocabulary(change.path, _text(one))
                names |= vocabulary.names | (
                    {change.path.rpartition("/")[2].partition(".")[0]} if not another else set()
                )
                strings |= vocabulary.strings - language.vocabulary(change.path, _text(another)).strings
        return Vocabulary(frozenset(names - words_in("\n".join(other))), frozenset(strings))

    @cached_property
    def introduced(self) -> Vocabulary:
        return self._vocabulary(gained=True)

    @cached_property
    def withdrawn(self) -> Vocabulary:
        return self._vocabulary(gained=False)
