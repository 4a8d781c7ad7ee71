"""Facts about a candidate that only the whole table shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judge.answers import EITHER
from judge.policy import in_order, standing_of
from judge.scoring.changes import crashes, is_valid_input, side_effects
from judge.scoring.old_tests import EXPECTATIONS, outdated_tests
from judge.scoring.results import CountedTest, Results
from judge.scoring.static import findings_of
from judge.scoring.table import changers, comparable, is_hint
from judge.types.evidence import CandidateEvidence
from judge.types.facts import Fact
from judge.types.trials import Trial
from judge.types.verdict import Standing

_MOST_BACKED = 5


def _on_input(id: str, trial: Trial, label: str, **more: object) -> Fact:
    """With what it did and what the base did, each as its kind and its text."""
    own, base = trial.behaviours[label], trial.base
    path, _, line = own.place.rpartition(":")
    values = {
        "question": trial.id,
        "input": own.subject or trial.input or trial.name,
        "wanted": own.expected or trial.wanted,
        "got": (own.kind, own.text),
        "base": (base.kind, base.text) if base else None,
    }
    return Fact(id, path=path, line=int(line) if line.isdecimal() else 0, values=values | more)


def _on_test(id: str, test: CountedTest, label: str, **more: object) -> Fact:
    author = min(test.trial.authors, default="") if test.kind == "test" else ""
    return _on_input(id, test.trial, label, test=test.name, kind=test.kind, author=author, **more)


def _misses_example(example: CountedTest, label: str) -> bool:
    """It gives another result than the stated one, or the reported error is still there."""
    own, base = example.trial.behaviours[label], example.trial.base
    return bool(example.trial.wanted or example.passers) or (base is not None and own.text == base.text)


def _is_disputed(misses: Sequence[CountedTest], label: str, results: Results) -> bool:
    """Among many rivals' tests, one may ask too much. So it is not held against a patch that other rivals' tests
    pass, if its author's own patch fails a confirmed test that this one passes.
    """
    passed = [each for each in results.proofs(label) if each.confirmed and each.kind == "test"]
    supporters = {each.writer for each in passed if each.shows_fault} - {results.opinion[label]}
    authors = {author for each in misses for author in each.trial.authors}
    is_one_voice = len({each.writer for each in misses}) == 1
    return is_one_voice and len(supporters) >= 2 and any(authors and authors <= each.failers for each in passed)


def _worst_miss(candidate: CandidateEvidence, results: Results) -> Iterator[Fact]:
    label, misses = candidate.label, results.misses(candidate.label)
    examples = [each for each in misses if each.kind == "example" and _misses_example(each, label)]
    # A test that only the keepers of an outdated test pass may pin the old behaviour too.
    allies = [labels for labels in outdated_tests(results).values() if label in labels]
    tests = [each for each in misses if not each.is_stated and all(each.passers & labels for labels in allies)]
    of_the_fix = [each for each in tests if each.shows_change]
    confirmed = [each for each in of_the_fix if each.confirmed]
    rivals = results.proven - {label}
    does_nothing = not candidate.shape.fingerprint or len({each.writer for each in of_the_fix}) >= 2
    if examples:
        yield _on_test("misses-example", max(examples, key=lambda each: bool(each.trial.wanted)), label)
    elif confirmed and not _is_disputed(confirmed, label, results):
        passers = sorted(confirmed[0].passers & results.trusted.keys())
        yield _on_test("misses-confirmed-test", confirmed[0], label, rivals=passers)
    elif does_nothing and results.distinct(rivals) >= 2 and not any(t.shows_fault for t in results.proofs(label)):
        yield Fact("no-change-of-behaviour", values={"rivals": sorted(rivals)})
    elif tests:
        yield _on_test("misses-rival-test", tests[0], label)


def _unshown(candidate: CandidateEvidence, results: Results) -> Iterator[Fact]:
    label, has_code = candidate.label, bool(candidate.shape.fingerprint)
    # These tests will be in the project once it is merged.
    stay = [t for t in results.proofs(label) if label in t.trial.authors or t.kind in ("base-test", "acceptance")]
    if not results.is_shown(label):
        yield Fact("unproven", values={"has_code": has_code})
    elif not stay and not candidate.found("costs-less"):
        yield Fact("untested")
    if not has_code and results.distinct(results.trusted):
        yield Fact("changes-no-code")
    examples = [each for each in results.weighed if each.source == "example" and label in comparable(each)]
    if not any(label in changers(each) for each in examples):
        changed_by_rival = [each for each in examples if is_hint(each) and results.distinct(changers(each))]
        yield from [_on_input("example-unchanged", each, label) for each in changed_by_rival][:1]


def _unasked(label: str, results: Results) -> Iterator[Fact]:
    if found := crashes(label, results):
        valid = [each for each in found if is_valid_input(each, results)]
        first = min(valid or found, key=lambda each: each.source == "varied")
        id = "new-crash" if valid else "crash-on-varied-input"
        yield _on_input(id, first, label, error=first.behaviours[label].text)
    if found := side_effects(label, results):
        yield _on_input("side-effect", found[0], label)


def backing(change: Fact, label: str, results: Results) -> CountedTest | None:
    """The answer, acceptance test or example that asks for what the rewritten test now expects."""
    asked = [each for each in results.proofs(label) if each.is_stated]
    if answer := next((each for each in asked if {each.trial.case} == {case.id for case in change.tests}), None):
        return answer
    literals = frozenset(change.values.get("literals", ()))
    if literals and literals <= frozenset().union(*(each.trial.literals for each in asked)):
        return max(asked, key=lambda each: len(each.trial.literals & literals))
    return None


def _old_tests(candidate: CandidateEvidence, results: Results) -> Iterator[Fact]:
    label = candidate.label
    changes = [(change, backing(change, label, results)) for change in candidate.found(*EXPECTATIONS)]
    for id in EXPECTATIONS:
        if tests := tuple(case for change, by in changes if change.id == id and not by for case in change.tests):
            yield Fact(id, tests)
    backed = [replace(_on_test("backed-expectation", by, label), tests=change.tests) for change, by in changes if by]
    yield from backed[:_MOST_BACKED]
    if contested := tuple(case for case in results.broken(label) if case.id in results.contested):
        yield Fact("contested", contested)
    answered = (each for each in results.trials if each.id in results.answers)
    either_way = {each.case for each in answered if results.answers[each.id].option == EITHER}
    for id, rivals in sorted(outdated_tests(results).items()):
        if label not in rivals and id not in either_way and candidate.shape.fingerprint:
            yield Fact("keeps-outdated-test", values={"test": id.partition("::")[2], "rivals": sorted(rivals)})
            break


def _read(candidate: CandidateEvidence) -> Iterator[Fact]:
    for risk in [each for each in findings_of(candidate.analysis, "security") if each.severity == "high"][:1]:
        values = {"rule": risk.rule, "message": risk.message}
        yield Fact("security-finding", path=risk.path, line=risk.line, values=values)
    if candidate.analysis.unreadable:
        yield Fact("unanalysed", values={"files": candidate.analysis.unreadable})


def facts_of(candidate: CandidateEvidence, results: Results) -> list[Fact]:
    """All that is known of it, in the policy's order."""
    if candidate.label not in results.judged:
        return in_order(candidate.facts)
    facts = [fact for fact in candidate.facts if fact.id not in EXPECTATIONS]
    facts += [*_old_tests(candidate, results), *_unasked(candidate.label, results), *_read(candidate)]
    if standing_of(candidate.facts)[0] is not Standing.DISQUALIFIED:
        facts += [*_worst_miss(candidate, results), *_unshown(candidate, results)]
    return in_order(facts)
