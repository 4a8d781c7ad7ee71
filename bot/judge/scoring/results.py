"""The contest as a whole: which shared tests count, who has proved a fix, and who is like whom."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from judge.languages import lacks_name
from judge.policy import AUTHORITY, POLICY, standing_of
from judge.scoring.convergence import centrality
from judge.types.analysis import Analysis
from judge.types.differences import Difference
from judge.types.evidence import CandidateEvidence, Evidence, SharedTest
from judge.types.runs import Case, digest
from judge.types.verdict import Standing


@dataclass(frozen=True)
class CountedTest:
    """A shared test that counts, with who passes it."""

    test: SharedTest
    source: str  # who wrote it; copies of one change are one source
    passers: frozenset[str]
    failers: frozenset[str]
    fixes: int  # distinct changes that pass it

    @property
    def shows_change(self) -> bool:
        return self.test.on_base != "passes" and not self.test.open_ended

    @property
    def confirmed(self) -> bool:
        """Two distinct fixes pass it, or the maintainer wrote it."""
        return self.fixes >= 2 or (AUTHORITY[self.test.kind].maintainer and not self.test.open_ended)


def _needs_a_new_name(difference: Difference) -> bool:
    """The test itself, and not the source, raised for want of a name."""
    in_test = (each.text for each in difference.behaviours.values() if each.kind == "raises" and each.deliberate)
    return difference.source == "varied" and any(map(lacks_name, in_test))


def share_passed(tests: Iterable[CountedTest], label: str) -> float:
    """Averaged by source, so that 200 tests from one author weigh as much as two from another."""
    answers: defaultdict[str, dict[frozenset[str], bool]] = defaultdict(dict)
    for each in tests:
        # Tests that split the candidates alike say one thing, however many they are.
        answers[each.source][each.failers] = label not in each.failers
    return fmean(fmean(each.values()) for each in answers.values()) if answers else 1.0


@dataclass(frozen=True, eq=False)
class Results:
    evidence: Evidence

    @cached_property
    def judged(self) -> dict[str, CandidateEvidence]:
        return {c.label: c for c in self.evidence.candidates if standing_of(c.facts)[0] is not Standing.ERROR}

    @cached_property
    def trusted(self) -> dict[str, CandidateEvidence]:
        """We ignore the tests and the likeness of a disqualified or suspect candidate."""
        return {label: c for label, c in self.judged.items() if not any(POLICY[f.id].distrusts for f in c.facts)}

    def rival_analyses(self, candidate: CandidateEvidence) -> list[Analysis]:
        by_change = {each.shape.fingerprint: each.analysis for each in self.trusted.values()}
        return [analysis for key, analysis in by_change.items() if key not in ("", candidate.shape.fingerprint)]

    def broken(self, label: str) -> list[Case]:
        """The base's tests that it left alone and now fails."""
        return [case for fact in self.judged[label].found("breaks-test") for case in fact.tests]

    def distinct(self, labels: Iterable[str]) -> int:
        return len({self.trusted[label].shape.fingerprint for label in labels if label in self.trusted} - {""})

    @cached_property
    def differences(self) -> list[Difference]:
        """Not those from a distrusted candidate's test, nor a varied input that only needs its author's names."""
        trusted = (each for each in self.evidence.differences if not each.author or each.author in self.trusted)
        return [each for each in trusted if not _needs_a_new_name(each)]

    def _counted(self, test: SharedTest) -> CountedTest | None:
        if AUTHORITY[test.kind].advisory or (test.author and test.author not in self.trusted):
            return None
        answers = {label: passes for label, passes in test.passes.items() if label in self.judged}
        passers = frozenset(label for label, passes in answers.items() if passes)
        failers = frozenset(answers) - passers - test.excused
        source = self.trusted[test.author].shape.fingerprint if test.author else test.kind
        each = CountedTest(test, source, passers, failers, self.distinct(passers))
        if AUTHORITY[test.kind].binding:
            return each
        if test.on_base == "passes":
            # A test of today's behaviour may pin the very fault. It counts if most fixes keep it, or one crashes on it.
            crashed = any(
                not failers.isdisjoint(d.new_crashes)
                for d in self.differences
                if (d.author, d.test) == (test.author, test.name)
            )
            return (
                each
                if failers and source and each.fixes >= (1 if crashed else max(1, self.distinct(failers)))
                else None
            )
        return each if each.fixes else None

    @cached_property
    def tests(self) -> tuple[CountedTest, ...]:
        """In an order that labels do not affect."""
        found = filter(None, map(self._counted, self.evidence.tests))
        ordered = sorted(found, key=lambda t: (t.test.name, t.test.id, t.source, t.test.author))
        return tuple(sorted(ordered, key=lambda t: (not t.confirmed, t.test.on_base != "fails")))

    @cached_property
    def distinct_tests(self) -> list[CountedTest]:
        """Rivals with the very same test files share their tests."""
        return list({each.test.id: each for each in self.tests}.values())

    @cached_property
    def counted(self) -> tuple[CountedTest, ...]:
        """Those that may be held against a rival. A rewrite of a base test contradicts the maintainer, and may not."""
        return tuple(each for each in self.tests if not each.test.rewritten)

    @cached_property
    def telling(self) -> tuple[CountedTest, ...]:
        """Those that tell candidates apart."""
        return tuple(each for each in self.counted if each.failers and each.passers)

    @cached_property
    def _proofs(self) -> dict[str, list[CountedTest]]:
        proofs: dict[str, list[CountedTest]] = {label: [] for label in self.judged}
        for each in self.distinct_tests:
            for label in each.passers if each.shows_change else ():
                proofs[label].append(each)
        return proofs

    def proofs(self, label: str) -> list[CountedTest]:
        """What fails on the base and passes with this code, the strongest first."""
        return self._proofs[label]

    def misses(self, label: str) -> list[CountedTest]:
        return [each for each in self.counted if label in each.failers]

    @cached_property
    def proven(self) -> frozenset[str]:
        return frozenset(label for label in self.trusted if self.proofs(label))

    def behaviour(self, label: str) -> tuple[str, ...]:
        """One id for each way in which the counted tests split the candidates, where it is not on the failing side."""
        splits = {each.failers: each.test.id for each in reversed(self.telling)}
        return tuple(sorted(id for failers, id in splits.items() if label not in failers))

    def behaves_as(self, label: str) -> str:
        """Equal for candidates that did the same on everything that ran."""
        seen = [
            each.behaviours[label].id if label in each.behaviours else ""
            for each in self.differences
            if each.source != "model"
        ]
        failed = sorted(
            case.id
            for fact in self.judged[label].facts
            for case in fact.tests
            if fact.id in ("breaks-test", "changes-expectation")
        )
        return digest(seen, failed, [label in each.failers for each in self.tests])[:12]

    @cached_property
    def convergence(self) -> dict[str, float]:
        examples = [test.outputs for test in self.evidence.tests if test.outputs]
        behaviour = {label: (self.behaviour(label), *(each.get(label) for each in examples)) for label in self.judged}
        return centrality(list(self.judged.values()), self.trusted.keys(), behaviour)

    def _broken_by_most(self, among: Collection[str]) -> frozenset[str]:
        breakers: defaultdict[str, set[str]] = defaultdict(set)
        for label in among:
            for case in self.broken(label):
                breakers[case.id].add(label)
        most = max(2, self.distinct(among) // 2 + 1)
        return frozenset(test for test, labels in breakers.items() if self.distinct(labels) >= most)

    @cached_property
    def contested(self) -> frozenset[str]:
        """Base tests that most proven fixes, two at least, break."""
        return self._broken_by_most(self.proven)

    @cached_property
    def doubted(self) -> frozenset[str]:
        """Base tests that most attempts break. The issue may be asking for just that."""
        return self.contested | self._broken_by_most(self.trusted)
