"""Rivals often add one feature under different names. A test then crosses over with the name swapped."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache

from judge.evidence.candidate_files import CandidateFiles, words_in
from judge.evidence.examples.extract import visible
from judge.evidence.trials.inputs import Version, Work
from judge.evidence.trials.tests import Tests, WrittenTest
from judge.languages import language_of
from judge.languages.outline import Signature
from judge.languages.watching import Sighting
from judge.types.contest import Blob
from judge.types.runs import Run, written

_STRING = r"""(?P<quote>["'`])(?:\\.|(?!(?P=quote))[^\\\n])*(?P=quote)"""


@dataclass(frozen=True)
class Feature:
    """A public function, method or optional parameter that a candidate adds."""

    name: str
    signature: Signature  # for a parameter, that of its function

    @property
    def is_parameter(self) -> bool:
        return self.name != self.signature.name

    def takes_calls_of(self, other: "Feature") -> bool:
        own, theirs = self.signature, other.signature
        if (own.owner, own.kind, self.is_parameter) != (theirs.owner, theirs.kind, other.is_parameter):
            return False
        if self.is_parameter:
            # With another default it may mean the opposite, as `strict=True` and `lenient=False` do.
            return own.name == theirs.name and dict(own.optional)[self.name] == dict(theirs.optional)[other.name]
        if len(own.required) != len(theirs.required) or len(own.optional) < len(theirs.optional):
            return False
        pairs = zip(own.required, theirs.required, strict=True)
        return all(name == its or name not in theirs.required for name, its in pairs)  # none is in another place


@dataclass(frozen=True)
class Swap:
    old: Feature
    new: str

    def applied(self, text: str) -> str:
        """Strings stay as they are: they hold the titles of tests, and expected values."""
        as_keyword = "(?==[^=])" if self.old.is_parameter else ""
        name = rf"(?<![\w$]){re.escape(self.old.name)}(?![\w$]){as_keyword}"
        return re.sub(f"{_STRING}|{name}", lambda found: found[0] if found["quote"] else self.new, text)


def _text(blob: Blob | None) -> str:
    return blob.text if blob else ""


@lru_cache(maxsize=256)
def features_of(candidate: CandidateFiles) -> tuple[Feature, ...]:
    """Without the functions that its own code calls: those are helpers, and two helpers need not do the same job."""
    before, after = dict[tuple[str, str], Signature](), list[Signature]()
    for change in candidate.source_changes:
        if language := language_of(change.path):
            before |= {(each.owner, each.name): each for each in language.signatures(change.path, _text(change.before))}
            after += language.signatures(change.path, _text(change.after))
    called = {name for each in after for name in each.calls if name != each.name}
    found: list[Feature] = []
    for signature in after:
        if old := before.get((signature.owner, signature.name)):
            known = {*old.required, *dict(old.optional)}
            found += (Feature(name, signature) for name, _ in signature.optional if name not in known)
        elif signature.name not in called:
            found.append(Feature(signature.name, signature))
    return tuple(each for each in found if not each.name.startswith("_") and not each.signature.owner.startswith("_"))


def swap_for(author: CandidateFiles, rival: CandidateFiles, issue: str) -> Swap | None:
    """None unless each adds just one name that the other lacks. A name that the issue asks for stays."""
    own, theirs = _only_in(author, rival), _only_in(rival, author)
    if len(own) != 1 or len(theirs) != 1 or not theirs[0].takes_calls_of(own[0]):
        return None
    old, new = own[0], theirs[0].name
    used = {word for tests in author.new_tests.values() for test in tests.values() for word in test.words}
    is_asked_for = re.search(rf"[`.]{re.escape(old.name)}\b|\b{re.escape(old.name)}[(=]", issue)
    is_taken = new in used and not old.is_parameter
    return Swap(old, new) if old.name in used and not is_asked_for and not is_taken else None


def _only_in(one: CandidateFiles, other: CandidateFiles) -> list[Feature]:
    shared = {each.name for each in features_of(other)}
    return [each for each in features_of(one) if each.name not in shared]


@dataclass(frozen=True, eq=False, kw_only=True)
class SwappedTests(Tests):
    """Tests that call each rival's feature by that rival's name for it."""

    swaps: Mapping[Version, Swap]

    @classmethod
    def of(cls, tests: Tests, swaps: Mapping[Version, Swap]) -> "SwappedTests":
        return cls(**{each.name: getattr(tests, each.name) for each in fields(tests) if each.init}, swaps=swaps)

    @cached_property
    def _swapped(self) -> dict[Swap, Tests]:
        return {swap: self._with(swap) for swap in set(self.swaps.values())}

    def _with(self, swap: Swap) -> Tests:
        def changed(tests: Sequence[WrittenTest]) -> list[WrittenTest]:
            texts = {text: swap.applied(text) for text in {test.text for test in tests}}
            return [replace(test, text=texts[test.text]) for test in tests]

        code = {path: blob.text for path, blob in self.support.items() if blob and blob.is_text and language_of(path)}
        helpers = {path: written(swap.applied(text)) for path, text in code.items() if swap.old.name in words_in(text)}
        watched = self.watched and changed(self.watched)
        return replace(self, swaps={}, tests=changed(self.tests), watched=watched, support={**self.support, **helpers})

    def work(self, on: Version) -> Work | None:
        return self._swapped[self.swaps[on]].work(on) if on in self.swaps else super().work(on)

    def sightings(self, on: Version, run: Run | None) -> dict[str, Sighting]:
        return self._swapped[self.swaps[on]].sightings(on, run) if on in self.swaps else super().sightings(on, run)


def for_rivals(tests: Tests, author: CandidateFiles) -> SwappedTests:
    issue = visible(tests.context.contest.issue_text)
    swaps = ((each, swap_for(author, each, issue)) for each in tests.context.judged if each is not author)
    return SwappedTests.of(tests, {rival: swap for rival, swap in swaps if swap})
