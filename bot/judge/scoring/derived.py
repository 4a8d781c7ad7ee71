"""Facts about a candidate that only the whole contest shows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from judge.answers import EITHER
from judge.policy import AUTHORITY, in_order, standing_of
from judge.scoring.answers import answers_in
from judge.scoring.old_tests import EXPECTATIONS, outdated_tests
from judge.scoring.results import Results
from judge.scoring.static import findings_of
from judge.types.differences import Difference
from judge.types.evidence import CandidateEvidence, SharedTest
from judge.types.facts import Fact
from judge.types.verdict import Standing

_MOST_BACKED = 5


def _about(id: str, test: SharedTest, **values: object) -> Fact:
    return Fact(id, values={"test": test.name, "kind": test.kind, "author": test.author, **values})


def _cap(candidate: CandidateEvidence, results: Results) -> Fact | None:
    label, proofs = candidate.label, results.proofs(candidate.label)
    # A test that only the keepers of an outdated test pass may pin the old behaviour too.
    allies = [changers for changers in outdated_tests(results).values() if label in changers]
    misses = [each for each in results.misses(label) if each.shows_change]
    misses = [each for each in misses if not each.test.author or all(each.passers & changers for changers in allies)]
    if stated := next((each for each in misses if each.test.exact), None):
        return _about("misses-example", stated.test)
    if miss := next((each for each in misses if each.confirmed and not AUTHORITY[each.test.kind].maintainer), None):
        return _about("misses-confirmed-test", miss.test, rivals=sorted(miss.passers & results.trusted.keys()))
    if any(each.test.on_base == "fails" for each in proofs):
        return None
    if not proofs and (example := next((each for each in misses if each.test.kind == "example"), None)):
        return _about("misses-example", example.test)
    rivals, sources = results.proven - {label}, {each.source for each in misses}
    inert = results.distinct(rivals) >= 2 and (not candidate.shape.fingerprint or len(sources) >= 2)
    return Fact("no-change-of-behaviour", values={"rivals": sorted(rivals)}) if inert else None


def backing(change: Fact, label: str, results: Results) -> SharedTest | None:
    """The answer, acceptance test or example that asks for what the rewritten test now expects."""
    asked = [each.test for each in results.proofs(label) if AUTHORITY[each.test.kind].maintainer]
    if answer := next((test for test in asked if {test.case} == {case.id for case in change.tests}), None):
        return answer
    literals = frozenset(change.values.get("literals", ()))
    if literals and literals <= frozenset().union(*(test.literals for test in asked)):
        return max(asked, key=lambda test: len(test.literals & literals))
    return None


def _crash(id: str, difference: Difference, label: str) -> Fact:
    behaviour = difference.behaviours[label]
    path, _, line = behaviour.place.rpartition(":")
    values = {
        "input": behaviour.subject or difference.input or difference.test,
        "error": behaviour.text,
        "question": difference.id,
    }
    return Fact(id, path=path, line=int(line) if line.isdecimal() else 0, values=values)


def _crashes(label: str, results: Results) -> Iterator[Fact]:
    """The first on an input that someone wrote and a proven fix handles; failing that, the first on any other."""
    answers = answers_in(results.evidence)
    found = [each for each in results.differences if label in each.new_crashes and each.id not in answers]
    for each in found:
        handlers = {rival for rival, behaviour in each.behaviours.items() if behaviour.kind in ("passes", "value")}
        if each.source in ("test", "example") and handlers & results.proven:
            yield _crash("new-crash", each, label)
            return
    yield from [
        _crash("crash-on-varied-input", each, label) for each in found if each.source not in ("base-test", "model")
    ][:1]


def _derived(candidate: CandidateEvidence, results: Results) -> Iterator[Fact]:
    label = candidate.label
    changes = [(change, backing(change, label, results)) for change in candidate.found(*EXPECTATIONS)]
    for id in EXPECTATIONS:
        if tests := tuple(case for change, by in changes if change.id == id and not by for case in change.tests):
            yield Fact(id, tests)
    backed = [replace(_about("backed-expectation", by), tests=change.tests) for change, by in changes if by]
    yield from backed[:_MOST_BACKED]
    if contested := tuple(case for case in results.broken(label) if case.id in results.contested):
        yield Fact("contested", contested)
    if standing_of(candidate.facts)[0] is not Standing.DISQUALIFIED:
        yield from filter(None, [_cap(candidate, results)])
        yield from [Fact("unproven")] * (not results.proofs(label) and bool(candidate.shape.fingerprint))
    yield from _crashes(label, results)
    keeps = [id for id, changers in sorted(outdated_tests(results).items()) if label not in changers]
    if keeps and candidate.shape.fingerprint and not _may_go_either_way(keeps, results):
        rivals = sorted(outdated_tests(results)[keeps[0]])
        yield Fact("keeps-outdated-test", values={"test": keeps[0].partition("::")[2], "rivals": rivals})
    for risk in [each for each in findings_of(candidate.analysis, "security") if each.severity == "high"][:1]:
        yield Fact(
            "security-finding", path=risk.path, line=risk.line, values={"rule": risk.rule, "message": risk.message}
        )
    if candidate.analysis.unreadable:
        yield Fact("unanalysed", values={"files": candidate.analysis.unreadable})


def _may_go_either_way(tests: Iterable[str], results: Results) -> bool:
    answers = answers_in(results.evidence)
    return any(
        each.case in tests and each.id in answers and answers[each.id].option == EITHER for each in results.differences
    )


def facts_of(candidate: CandidateEvidence, results: Results) -> list[Fact]:
    """All that is known of it, in the policy's order."""
    if candidate.label not in results.judged:
        return in_order(candidate.facts)
    return in_order([*(f for f in candidate.facts if f.id not in EXPECTATIONS), *_derived(candidate, results)])
