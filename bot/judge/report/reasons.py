"""The reason that stands beside each of the five scores: what was checked, and what would earn the rest."""

from collections.abc import Sequence
from dataclasses import replace

from judge.policy import sentence
from judge.policy.trials import test_name
from judge.prose import capitalised, count, names
from judge.scoring.costs import costly
from judge.scoring.dimensions import edge_tests, varied_inputs
from judge.scoring.results import CountedTest, Results
from judge.types.evidence import CandidateEvidence
from judge.types.facts import Fact
from judge.types.verdict import Score

_CRASHES = ("new-crash", "crash-on-varied-input")
_ANSWER_OR_UNDO = "Restore the base's result, or have a maintainer answer that it is meant"
# By a fact's id: what wins its points back, where its sentence does not make that plain.
_REMEDIES = {
    "unproven": "A test that fails on the base and passes with it would earn the rest",
    "untested": "Add one that fails on the base",
    "side-effect": _ANSWER_OR_UNDO,
    "new-crash": _ANSWER_OR_UNDO,
}


def named(each: CountedTest, reader: str = "") -> str:
    authors = each.trial.authors if each.kind == "test" else ()
    return test_name(each.name, each.kind, reader if reader in authors else min(authors, default=""), reader)


def with_remedy(fact: Fact) -> str:
    return ". ".join(filter(None, [sentence(fact), _REMEDIES.get(fact.id)]))


def _reason(checked: str, facts: Sequence[Fact], dimension: str) -> str:
    """What held, and then the dearest of what did not."""
    lost = [with_remedy(fact) for fact in costly(facts, dimension)[:2]]
    return ". ".join(filter(None, [capitalised(checked), *lost]))


def correctness(candidate: CandidateEvidence, facts: Sequence[Fact], results: Results) -> str:
    label, proofs = candidate.label, results.proofs(candidate.label)
    checked = f"keeps {count(candidate.counts.tests_passed, 'base test')} green"
    if proofs:
        weak = "" if proofs[0].shows_fault else " only for a missing name"
        checked = f"{named(proofs[0], label)} fails on the base{weak} and passes here"
    elif faster := candidate.found("costs-less"):
        checked = sentence(faster[0])
    return _reason(checked, facts, "correctness")


def edge_cases(candidate: CandidateEvidence, facts: Sequence[Fact], results: Results) -> str:
    label, counts, tests = candidate.label, candidate.counts, edge_tests(results)
    misses, passes = [t for t in tests if label in t.failers], [t for t in tests if label in t.passers]
    checked = []
    if misses:
        others = f" and {count(len(misses) - 1, 'other')}" if misses[1:] else ""
        checked.append(f"fails {named(misses[0], label)}{others}")
    elif passes:
        hardest = max(passes, key=lambda each: len(each.failers))
        checked.append(
            f"passes {named(hardest, label)}" + (f", unlike {names(hardest.failers)}" * bool(hardest.failers))
        )
    if counts.edge_tests_total:
        named_edge = count(counts.edge_tests_total, "test")
        checked.append(f"passes {counts.edge_tests_passed} of the base's {named_edge} named `edge`")
    if (varied := varied_inputs(results)) and not any(fact.id in _CRASHES for fact in facts):
        checked.append(f"no new crash on {count(varied, 'varied input')}")
    flipped = (fact for fact in candidate.found("conditions-checked") if fact.values["changed"])
    unflipped = (fact for fact in candidate.found("not-measured") if fact.values["what"] == "conditions")
    checked += [sentence(fact)[0].lower() + sentence(fact)[1:] for fact in (*flipped, *unflipped)]
    return _reason("; ".join(checked), facts, "edge_cases") or "Nothing that ran speaks against it"


def complexity(read: Score, facts: Sequence[Fact]) -> Score:
    """`read` has its reason from reading the code. What was measured comes first."""
    measured = [sentence(fact) for fact in facts if fact.id in ("costs-more", "costs-less", "cost-measured")]
    return replace(read, rationale=". ".join([*measured[:1], read.rationale]))
