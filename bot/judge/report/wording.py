"""The sentences and figures that both reports share."""

from judge.prose import code, count, listing, name, names
from judge.ranking.gate import holds
from judge.types.verdict import Override, Procedure, RankedScorecard, Standing, Verdict

_CONFIDENCE = {
    "proven": "Confidence: proven by tests.",
    "likely": "Confidence: likely, not proven.",
    "thin": "Confidence: thin.",
}
_SANDBOXES = {"container": "in containers", "bubblewrap": "in bubblewrap", "process": "as plain processes"}


def recommended_row(verdict: Verdict) -> RankedScorecard | None:
    return next((row for row in verdict.ranking if row.label == verdict.recommended), None)


def headline(verdict: Verdict) -> str:
    """What the reader should do."""
    best = recommended_row(verdict)
    if best is None:
        return _nobody(verdict)
    equals = names(label for label in verdict.tied if label != best.label)
    if verdict.subject.kind == "problem":
        return f"A tie: {name(best.label)} shares first place with {equals}." if equals else f"{title(best)} wins."
    lone = len(verdict.ranking) == 1
    tie = f"A tie between {names(verdict.tied, 5)}: " if equals else ""
    if _waits(best, verdict):
        return f"{tie}{title(best)} can be merged once a maintainer approves it."
    if best.gate is False:
        place = "" if lone or equals else " ranks first, but"
        return f"{tie or 'Do not merge yet: '}{title(best)}{place} does not pass the gate."
    if lone:
        return f"{title(best)} can be merged; it has no rival."
    caution = ", but check it first: the evidence is thin" if verdict.confidence == "thin" else ""
    return f"{tie}merge {title(best)}{caution}." if tie else f"Merge {title(best)}{caution}."


def _nobody(verdict: Verdict) -> str:
    rows = verdict.ranking
    if not rows:
        return "There is nothing to judge."
    if all(row.standing is Standing.ERROR for row in rows):
        return f"{title(rows[0])} could not be judged." if len(rows) == 1 else "None of these could be judged."
    if verdict.subject.kind == "problem":
        return "No solution wins."
    return f"Do not merge {title(rows[0])}." if len(rows) == 1 else "Merge none of these."


def _waits(row: RankedScorecard, verdict: Verdict) -> bool:
    if row.gate_state is not None:
        return row.gate_state == "pending"
    return bool(holds(row, verdict.require_approval))


def obstacles(verdict: Verdict) -> list[str]:
    """Why the recommended candidate cannot be merged as it stands."""
    best = recommended_row(verdict)
    if best is None:
        return []
    if _waits(best, verdict) and (held := [note.text for note in holds(best, verdict.require_approval)]):
        return [text for text in held if text not in best.check][:3]
    return [best.gate_reason] if best.gate is False and best.gate_reason else []


def branch(row: RankedScorecard) -> str:
    """The branch, where the label does not already say it."""
    return code(row.origin.branch, 60) if row.origin.branch and row.origin.branch not in row.label else ""


def title(row: RankedScorecard) -> str:
    return f"{name(row.label)} ({branch(row)})" if branch(row) else name(row.label)


def confidence(verdict: Verdict) -> str:
    return _CONFIDENCE[verdict.confidence] if verdict.confidence and verdict.recommended is not None else ""


def figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.1f}"


def tests(row: RankedScorecard) -> str:
    if row.standing is Standing.ERROR and not row.tests_passed:
        return "not run"
    if assumed := sum(fact.values.get("assumed_to_pass", 0) for fact in row.facts):
        return f"{max(row.tests_passed - assumed, 0):,}/{row.tests_total - assumed:,} of {row.tests_total:,}"
    return f"{row.tests_passed:,}/{row.tests_total:,}" if row.tests_total else "n/a"


def gate(row: RankedScorecard) -> str:
    return {"pending": "waits", "error": "error"}.get(row.gate_state or "", "passes" if row.gate else "fails")


def dimension(key: str) -> str:
    return key.replace("_", " ").capitalize()


def override(entry: Override) -> str:
    if entry.dimension is None:
        action = f"waived the gate for {name(entry.label)}"
    else:
        change = f"from {figure(entry.original)} to {figure(entry.score)}"
        action = f"changed {dimension(entry.dimension).lower()} for {name(entry.label)} {change}"
    return f"{code(entry.by)} {action}" + (f": {code(entry.reason, 300)}" if entry.reason else ".")


def procedure(entry: Procedure) -> str:
    """What ran, and where."""
    ran = [count(entry.base_passed + entry.base_failed, "existing test")] * bool(entry.base_passed + entry.base_failed)
    ran += [count(entry.new_tests, "new test")] * bool(entry.new_tests)
    where = _SANDBOXES.get(entry.sandbox, f"in {code(entry.sandbox)}")
    image = f" of {code(entry.image)}" if entry.image and entry.sandbox == "container" else ""
    network = "" if entry.sandbox == "process" else " with the network" if entry.network else " with no network"
    project = f"In {code(entry.project)}: " if entry.project else ""
    sentence = f"{project}{listing(ran) or 'The tests'} ran {where}{image}{network}."
    if entry.base_failed:
        verb = "fails on the base and counts" if entry.base_failed == 1 else "fail on the base and count"
        sentence += f" {entry.base_failed:,} already {verb} against nobody."
    return sentence
