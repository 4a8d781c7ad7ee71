"""The reason that stands beside each of the five scores."""

from collections.abc import Sequence
from dataclasses import replace

from judge.policy.trials import test_name
from judge.prose import capitalised, code, count, listing, names, place
from judge.scoring import static
from judge.scoring.edge_cases import edge_tests
from judge.scoring.old_tests import EXPECTATIONS
from judge.scoring.results import CountedTest, Results
from judge.types.analysis import Analysis, Finding
from judge.types.evidence import CandidateEvidence
from judge.types.verdict import Score


def named(each: CountedTest, reader: str = "") -> str:
    return test_name(each.test.name, each.test.kind, each.test.author, reader)


def first_finding(findings: Sequence[Finding]) -> str:
    worst = min(findings, key=lambda f: (("high", "medium", "low").index(f.severity), f.path, f.line))
    more = f"; {count(len(findings) - 1, 'more finding')}" if len(findings) > 1 else ""
    where = place(worst.path, worst.line)
    return f"{'' if worst.message.startswith(where) else f'{where}: '}{worst.message.rstrip('.')}{more}"


def correctness(candidate: CandidateEvidence, results: Results) -> str:
    label, proofs = candidate.label, results.proofs(candidate.label)
    misses = [each for each in results.misses(label) if each.test.on_base != "passes"]
    if misses and misses[0].test.open_ended:
        reason = f"Leaves {named(misses[0])} as it was, or raises"
    elif misses:
        reason = f"Fails {named(misses[0])}, as the base does"
    elif proofs:
        weak = " only for a missing name" if proofs[0].test.on_base == "lacks-name" else ""
        reason = f"{capitalised(named(proofs[0], label))} fails on the base{weak} and passes here"
    else:
        where = f" in {code(candidate.shape.place)}" if candidate.shape.place else ""
        kept = count(candidate.counts.tests_passed, "base test")
        reason = f"Keeps {kept} green; no test shows the change{where} at work"
    if changed := candidate.found(*EXPECTATIONS):
        reason += f"; changes what {count(len(changed), 'base test expects', 'base tests expect')}"
    if results.distinct(results.trusted) < 3:
        return reason
    own, best = results.convergence[label], max(results.convergence[each] for each in results.trusted)
    return (
        f"{reason}; agrees {own:.0%} with its rivals ({f'the most is {best:.0%}' if own < best else 'the most of any'})"
    )


def edge_cases(candidate: CandidateEvidence, results: Results) -> str:
    label, counts, tests = candidate.label, candidate.counts, edge_tests(results)
    misses, passes = [t for t in tests if label in t.failers], [t for t in tests if label in t.passers]
    if misses:
        return f"Fails {named(misses[0], label)}" + (f" and {count(len(misses) - 1, 'other')}" if misses[1:] else "")
    if counts.edge_tests_passed < counts.edge_tests_total or (counts.edge_tests_total and not passes):
        return f"Passes {counts.edge_tests_passed} of the base's {count(counts.edge_tests_total, 'test')} named `edge`"
    if passes:
        hardest = max(passes, key=lambda each: len(each.failers))
        return f"Passes {named(hardest, label)}" + (f", unlike {names(hardest.failers)}" if hardest.failers else "")
    return f"{named(tests[0], label)} gave no answer on this code" if tests else "Has no such test"


def _complexity(analysis: Analysis, rivals: Sequence[Analysis], files: str) -> str:
    added, tangle = static.branches_added(analysis)
    reason = f"Adds no branch in {files}" if files else "Changes no source file"
    if added or tangle:
        worst = max(analysis.branching, key=lambda each: (each.after - each.before, each.path, each.line))
        total = f"has a complexity of {worst.after}" + (f", up from {worst.before}" if worst.before else "")
        function = f"{code(worst.function)} ({place(worst.path, worst.line)})"
        reason = f"Adds {count(added, 'branch', 'branches')}; {function} {total}"
    if usual := static.usual_size(analysis, rivals):
        reason += f"; changes {analysis.source_lines:,} source lines where its rivals change about {usual:,.0f}"
    return reason


def with_static_reason(score: Score, dimension: str, analysis: Analysis, rivals: Sequence[Analysis] = ()) -> Score:
    files = listing([code(path) for path in analysis.analysed.get(dimension, ())], 2)
    findings = static.findings_of(analysis, dimension)
    if score.score is None:
        reason = "No changed file could be analysed for this"
    elif static.is_unread(analysis, dimension) and score.score == static.UNREAD_AT_MOST:
        reason = f"{listing([code(path) for path in analysis.unreadable], 2) or 'Its source'} could not be analysed"
    elif dimension == "complexity":
        reason = _complexity(analysis, rivals, files)
    elif findings or files:
        reason = first_finding(findings) if findings else f"No new finding in {files}"
    else:
        reason = "Changes no source file" + ", and adds no secret" * (dimension == "security")
    return replace(score, rationale=reason)
