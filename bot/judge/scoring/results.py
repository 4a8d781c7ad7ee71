"""The contest as a whole: which rows of the table count, who has proved a fix, and who is like whom."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from judge.policy import POLICY, standing_of
from judge.scoring.answers import answers_in
from judge.scoring.convergence import centrality
from judge.scoring.groups import Conduct, conducts, grouped, opinions
from judge.scoring.table import comparable, new_crashes
from judge.types.contest import Answer
from judge.types.evidence import CandidateEvidence, Evidence
from judge.types.runs import Case, digest
from judge.types.trials import Trial
from judge.types.verdict import Standing

_STATED_BY_MAINTAINER = ("answer", "acceptance", "try", "example")


@dataclass(frozen=True)
class CountedTest:
    """A trial with a right result that counts, and who gives that result."""

    trial: Trial
    kind: str  # the trial's source, or "answer"
    writer: str  # its authors' opinion, or else its kind
    passers: frozenset[str]
    failers: frozenset[str]
    fixes: int  # distinct opinions that pass it

    @property
    def name(self) -> str:
        is_a_test = self.kind in ("test", "base-test", "acceptance")
        return (self.trial.name or self.trial.input) if is_a_test else (self.trial.input or self.trial.name)

    @property
    def shows_change(self) -> bool:
        return self.trial.base is not None and not self.trial.base.as_wanted

    @property
    def shows_fault(self) -> bool:
        """The base gets it wrong, and not just for lack of a new name."""
        return self.trial.base is not None and self.shows_change and not self.trial.base.lacks_name

    @property
    def is_stated(self) -> bool:
        return self.kind in _STATED_BY_MAINTAINER

    @property
    def confirmed(self) -> bool:
        return self.is_stated or self.fixes >= 2


def share_passed(tests: Iterable[CountedTest], label: str) -> float:
    """Averaged by writer, so that 200 tests from one author weigh as much as two from another."""
    answers: defaultdict[str, dict[frozenset[str], bool]] = defaultdict(dict)
    for each in tests:
        # Tests that split the candidates alike say one thing, however many they are.
        answers[each.writer][each.failers] = label not in each.failers
    return fmean(fmean(each.values()) for each in answers.values()) if answers else 1.0


@dataclass(frozen=True, eq=False)
class Results:
    evidence: Evidence

    @cached_property
    def answers(self) -> dict[str, Answer]:
        return answers_in(self.evidence)

    @cached_property
    def judged(self) -> dict[str, CandidateEvidence]:
        return {c.label: c for c in self.evidence.candidates if standing_of(c.facts)[0] is not Standing.ERROR}

    @cached_property
    def trusted(self) -> dict[str, CandidateEvidence]:
        """We ignore the tests and the likeness of a disqualified or suspect candidate."""
        return {label: c for label, c in self.judged.items() if not any(POLICY[f.id].distrusts for f in c.facts)}

    @cached_property
    def trials(self) -> list[Trial]:
        """The table, for the judged candidates and without what only distrusted ones wrote."""
        rows = []
        for trial in sorted(self.evidence.trials, key=lambda each: (len(each.input), each.name, each.id)):
            authors = tuple(label for label in trial.authors if label in self.trusted)
            if authors or not trial.authors or trial.id in self.answers:
                behaviours = {label: each for label, each in trial.behaviours.items() if label in self.judged}
                rows.append(replace(trial, authors=authors, behaviours=behaviours))
        return rows

    @cached_property
    def weighed(self) -> list[Trial]:
        """The rows that a score or a gate may rest on. A diff can talk to a model, so its inputs need an answer."""
        return [each for each in self.trials if each.source != "model" or each.id in self.answers]

    @cached_property
    def conducts(self) -> dict[str, Conduct]:
        return conducts(list(self.judged.values()), self.weighed)

    @cached_property
    def _alike(self) -> list[list[CandidateEvidence]]:
        return grouped(self.conducts)

    @cached_property
    def behaves_as(self) -> dict[str, str]:
        """By label; equal for candidates that did the same on everything that is weighed."""
        found: dict[str, str] = {}
        for group in self._alike:
            first = self.conducts[group[0].label]
            id = digest(first.candidate.shape.fingerprint, sorted(first.outcomes.items()), first.kind[1])[:12]
            found |= {each.label: id for each in group}
        return found

    @cached_property
    def groups(self) -> list[list[str]]:
        """Those that behave alike on a model's inputs too."""
        parts = (part for group in self._alike for part in grouped(conducts(group, self.trials)))
        return [[each.label for each in part] for part in parts]

    @cached_property
    def opinion(self) -> dict[str, str]:
        return opinions(self._alike)

    def distinct(self, labels: Iterable[str]) -> int:
        """How many opinions these are."""
        return len({self.opinion[label] for label in labels if label in self.trusted} - {""})

    def broken(self, label: str) -> list[Case]:
        """The base's tests that it left alone and now fails."""
        return [case for fact in self.judged[label].found("breaks-test") for case in fact.tests]

    def _as_test(self, trial: Trial) -> CountedTest:
        own = comparable(trial)
        passers = frozenset(label for label, each in own.items() if each.as_wanted)
        failers = frozenset(label for label, each in own.items() if each.as_wanted is False)
        kind = "answer" if trial.id in self.answers else trial.source
        writer = min(self.opinion[label] for label in trial.authors) if kind == "test" and trial.authors else kind
        return CountedTest(trial, kind, writer, passers, failers, self.distinct(passers))

    def _counts(self, test: CountedTest) -> bool:
        if test.is_stated:
            return bool(test.passers or test.failers)
        if test.shows_change:
            return test.fixes > 0
        if test.kind != "test" or test.trial.base is None or not test.failers or not test.writer:
            return False
        # A test of today's behaviour may pin the very fault. It counts if most fixes keep it, or one crashes on it.
        return test.fixes >= (1 if new_crashes(test.trial) else max(1, self.distinct(test.failers)))

    @cached_property
    def tests(self) -> list[CountedTest]:
        """The firmest first, in an order that labels do not affect."""
        found = filter(self._counts, map(self._as_test, self.weighed))
        return sorted(found, key=lambda t: (not t.is_stated, not t.confirmed, not t.shows_fault, t.name, t.trial.id))

    @cached_property
    def counted(self) -> list[CountedTest]:
        """Those that may be held against a rival. A rewrite of a base test contradicts the maintainer, and may not."""
        return [each for each in self.tests if each.is_stated or not each.trial.rewritten]

    @cached_property
    def telling(self) -> list[CountedTest]:
        """Those that tell candidates apart."""
        return [each for each in self.counted if each.failers and each.passers]

    def proofs(self, label: str) -> list[CountedTest]:
        """What fails on the base and passes with this code. That a private name exists proves nothing."""
        passed = (each for each in self.tests if label in each.passers and each.shows_change)
        return [each for each in passed if each.shows_fault or not each.trial.private]

    def misses(self, label: str) -> list[CountedTest]:
        return [each for each in self.counted if label in each.failers]

    def is_shown(self, label: str) -> bool:
        """Something that ran shows its fix at work."""
        return bool(self.proofs(label) or self.judged[label].found("costs-less"))

    @cached_property
    def proven(self) -> frozenset[str]:
        return frozenset(filter(self.is_shown, self.trusted))

    def behaviour(self, label: str) -> tuple[str, ...]:
        """One id for each way in which the counted tests split the candidates, where it is not on the failing side."""
        splits = {each.failers: each.trial.id for each in reversed(self.telling)}
        return tuple(sorted(id for failers, id in splits.items() if label not in failers))

    @cached_property
    def convergence(self) -> dict[str, float]:
        return centrality(list(self.judged.values()), self.trusted, self.opinion, self.behaves_as)

    def _broken_by_most(self, among: Collection[str]) -> frozenset[str]:
        breakers: defaultdict[str, set[str]] = defaultdict(set)
        for label in among:
            for case in self.broken(label):
                breakers[case.id].add(label)
        return frozenset(test for test, labels in breakers.items() if self.are_most(labels, among))

    def are_most(self, labels: Iterable[str], among: Iterable[str]) -> bool:
        """More than half of the opinions, and two at least."""
        return self.distinct(labels) >= max(2, self.distinct(among) // 2 + 1)

    @cached_property
    def contested(self) -> frozenset[str]:
        """Base tests that most proven fixes break."""
        return self._broken_by_most(self.proven)

    @cached_property
    def doubted(self) -> frozenset[str]:
        """Base tests that most attempts break. The issue may be asking for just that."""
        return self.contested | self._broken_by_most(self.trusted)
