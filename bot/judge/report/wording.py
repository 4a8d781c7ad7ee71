"""The sentences and figures that both reports share."""

from collections.abc import Iterable, Sequence

from judge.answers import AS_WRITTEN
from judge.policy import CAPPING_FLAGS, POLICY
from judge.policy.phrases import test_names
from judge.policy.rules import CAP
from judge.prose import code, count, headed, listing, name, names
from judge.ranking.gate import blocks, holds
from judge.ranking.order import placed_by
from judge.types.facts import Fact
from judge.types.verdict import Group, InputRow, Note, Override, Procedure, RankedScorecard, Standing, Verdict

_CONFIDENCE = {
    "proven": "Confidence: proven by tests.",
    "likely": "Confidence: likely, not proven.",
    "thin": "Confidence: thin.",
}
_UNSEEN = ("red-base", "check-unfinished")  # flags that say what the verdict could not see
_SANDBOXES = {"container": "in containers", "bubblewrap": "in bubblewrap", "process": "as plain processes"}


def recommended_row(verdict: Verdict) -> RankedScorecard | None:
    return next((row for row in verdict.ranking if row.label == verdict.recommended), None)


def best_row(verdict: Verdict) -> RankedScorecard | None:
    return next((row for row in verdict.ranking if row.label == verdict.best), None) or recommended_row(verdict)


def _is_open(verdict: Verdict) -> bool:
    """Nothing proves the pick, and some answer would put another candidate first."""
    options = (option for question in verdict.questions for option in question.options)
    return verdict.confidence != "proven" and any(o.candidates and verdict.best not in o.candidates for o in options)


def headline(verdict: Verdict) -> str:
    """What the reader should do."""
    if verdict.undecided and verdict.questions:
        return f"Your answer decides which to merge. {verdict.questions[0].text}"
    best = recommended_row(verdict)
    if best is None:
        bet = best_row(verdict)
        if bet and blocks(bet) and bet.standing is Standing.ELIGIBLE:
            place = "is the best bet, but " if len(verdict.ranking) > 1 else ""
            return f"{title(bet)} {place}cannot be merged yet."
        if bet and len(verdict.ranking) > 1:
            return f"Merge none of these yet. {title(bet)} is the best bet, but needs work first."
        return _nobody(verdict)
    # Among those that behave alike, there is nothing to choose.
    alike = next((each.candidates for each in verdict.groups if best.label in each.candidates), (best.label,))
    equals = names(label for label in verdict.tied if label not in alike)
    if verdict.subject.kind == "problem":
        return f"A tie: {name(best.label)} shares first place with {equals}." if equals else f"{title(best)} wins."
    lone = len(verdict.ranking) == 1
    tie = f"A tie between {names(verdict.tied, 5)}: " if equals else ""
    if waits(best, verdict):
        return f"{tie}{title(best)} can be merged once a maintainer approves it."
    if best.gate is False:
        place = "" if lone or equals else " ranks first, but"
        return f"{tie or 'Do not merge yet: '}{title(best)}{place} does not pass the gate."
    if _is_capped(best) and best.gate is None:
        return f"Do not merge yet: something that ran speaks against {title(best)}."
    if lone and best.change and not best.fingerprint:
        return f"{title(best)} breaks nothing, and changes no code."
    if lone:
        caution = ", unless your answer below says otherwise" if verdict.questions else ""
        return f"{title(best)} can be merged{', after a look at what follows' if concerns(best) else caution}."
    caution = ", but check it first: the evidence is thin" if verdict.confidence == "thin" else ""
    caution = ", unless your answer below says otherwise" if _is_open(verdict) else caution
    return f"{tie}merge {title(best)}{caution}." if tie else f"Merge {title(best)}{caution}."


def _is_capped(row: RankedScorecard) -> bool:
    return row.cap is not None and row.cap <= CAP


def _nobody(verdict: Verdict) -> str:
    rows = verdict.ranking
    if not rows:
        return "There is nothing to judge."
    if all(row.standing is Standing.ERROR for row in rows):
        return f"{title(rows[0])} could not be judged." if len(rows) == 1 else "None of these could be judged."
    if verdict.subject.kind == "problem":
        return "No solution wins."
    return f"Do not merge {title(rows[0])}." if len(rows) == 1 else "Merge none of these."


def waits(row: RankedScorecard, verdict: Verdict) -> bool:
    if row.gate_state is not None:
        return row.gate_state == "pending"
    return bool(holds(row, verdict.require_approval))


def flags_of(facts: Iterable[Fact]) -> set[str]:
    return {POLICY[fact.id].flag for fact in facts if fact.id in POLICY}


def concerns(row: RankedScorecard) -> list[Note]:
    """The notes that cost it the gate or the top band, the gravest first."""
    notes = (note for note in row.notes if note.blocks or note.holds or note.flag in CAPPING_FLAGS)
    return sorted(notes, key=lambda note: (not note.blocks, not note.holds))


def obstacles(verdict: Verdict) -> list[str]:
    """Why the best candidate cannot be merged as it stands, though it breaks nothing."""
    best = best_row(verdict)
    if best is None or best.standing is not Standing.ELIGIBLE:
        return []
    if blocks(best):
        return [note.text for note in blocks(best)]
    if waits(best, verdict) and (held := [note.text for note in holds(best, verdict.require_approval)]):
        return [headed("A maintainer must approve this", text) for text in held if text not in best.check][:3]
    return [best.gate_reason] if best.gate is False and best.gate_reason else []


def alerts(verdict: Verdict) -> list[str]:
    """What qualifies the whole verdict, for its first lines."""
    row = best_row(verdict) or next(iter(verdict.ranking), None)
    texts = [note.text for note in unseen(row)] if row else []
    if row and len(verdict.ranking) > 1:
        texts = [headed(name(row.label), text) for text in texts]
    return [*texts, *verdict.warnings]


def unseen(row: RankedScorecard) -> list[Note]:
    return [note for note in row.notes if note.flag in _UNSEEN]


def unsaid(texts: Iterable[str], said: Iterable[str]) -> list[str]:
    """The sentences that repeat nothing, in whole or as a part, that the reader has been told."""
    known = [_core(text) for text in said if text]
    fresh = []
    for text in texts:
        if not any(_core(text) in other or other in _core(text) for other in known):
            fresh.append(text)
            known.append(_core(text))
    return fresh


def _core(text: str) -> str:
    return text.casefold().strip(". ")


def sentences(*texts: str) -> str:
    return " ".join(f"{text.removesuffix('.')}." for text in texts if text)


def why_below(row: RankedScorecard, above: Sequence[RankedScorecard], verdict: Verdict) -> str:
    """Why it stands below a row with a lower score. Empty if it does not."""
    lower = [each for each in above if each.composite is not None and each.composite < (row.composite or 0)]
    if not lower:
        return ""
    rival = lower[-1]
    if rival.label == verdict.best and rival.standing is Standing.FAILING and row.standing is Standing.ELIGIBLE:
        return f"Below {name(rival.label)} despite its score: that is the better bet, once it is repaired."
    causes = {
        "standing": "a test or check fails with it" if row.standing is Standing.FAILING else f"it is {row.standing}",
        "acceptance": "it meets fewer of your answers and acceptance tests",
        "demotion": "it is marked down for what it did when it ran",
        "behaviour": f"{name(rival.label)} passes every test that it passes, and more",
    }
    otherwise = "what ran comes first" if verdict.scoring == "weighted" else f"{code(verdict.scoring)} gives the order"
    return f"Below {name(rival.label)} despite its score: {causes.get(placed_by(rival, row), otherwise)}."


def why_it_passes(row: RankedScorecard) -> str:
    """Where its score is under the minimum."""
    is_spared = row.gate_cause is not None and row.gate_cause.id == "passes-unopposed"
    return "The gate does not count what one rival alone says" if is_spared else ""


def credit(group: Group) -> str:
    return f"{name(group.copy_of)} made the same change as {name(group.lead)} earlier." if group.copy_of else ""


def in_short(row: RankedScorecard, verdict: Verdict) -> str:
    """A candidate's line in the ranking."""
    above = [each for each in verdict.ranking if each.rank < row.rank]
    stops = [note.text for note in row.notes if note.blocks or note.flag == "check-fails"]
    credits = [credit(group) for group in verdict.groups if group.lead == row.label]
    more = [*unsaid(stops, [row.summary]), *credits, why_it_passes(row), why_below(row, above, verdict)]
    return sentences(row.summary, *more) if any(more) else row.summary


def not_run(row: InputRow) -> str:
    return sentences(f"{row.input}, {row.origin}", f"Wanted: {row.wanted}" if row.wanted else "", f"Why: {row.problem}")


def _way_to_confirm(row: RankedScorecard, verdict: Verdict) -> str:
    """The answer that says that an old test is rightly changed."""
    changed = {case.id: case for fact in row.facts if fact.id == "changes-expectation" for case in fact.tests}
    for question in verdict.questions:
        own = next((option for option in question.options if row.label in option.candidates), None)
        stands = (each for each in question.options if each.id == AS_WRITTEN and each.patch is None)
        cases = [changed[test] for each in stands if each is not own for test in each.tests if test in changed]
        if own and cases:
            return f"If it is right to change {test_names(cases, 1)}, say so: {reply(verdict, question.id, own.id)}."
    return ""


def before_merging(verdict: Verdict) -> list[str]:
    """The few things that the best candidate still needs."""
    best = best_row(verdict)
    if best is None or best.change is None:
        return obstacles(verdict)
    needs, change, spare = obstacles(verdict), best.change, verdict.spare_tests
    if needs and (way := _way_to_confirm(best, verdict)):
        needs.append(way)
    needs += unsaid((note.text for note in concerns(best)[:2]), needs)
    if best.standing is not Standing.ELIGIBLE and len(verdict.ranking) > 1:
        broken = [case for fact in best.facts if fact.id == "breaks-test" for case in fact.tests]
        needs.append(
            f"If the new behaviour is right, update {test_names(broken, 2)}." if broken else f"{best.summary}."
        )
    if change.litter:
        needs.append(f"Remove {listing(list(map(code, change.litter)), 5)}.")
    is_untested = best.fingerprint and not change.tests and not {"untested", "unproven"} & set(best.flags)
    untested = "It adds no test of its own. " if is_untested else ""
    if spare:
        whose = f" from {names(spare.authors)}" if spare.authors else ""
        needs.append(f"{untested}Take {count(len(spare.tests), 'test')}{whose} that it passes; the patch is below.")
    elif untested and best.proves_fix is not None:
        needs.append("Add a test: it has none of its own.")
    if change.changelog is False and any(row.change and row.change.changelog for row in verdict.ranking):
        needs.append("Add a changelog entry.")
    return needs


def change(row: RankedScorecard) -> str:
    """A patch in a line."""
    if (summary := row.change) is None:
        return ""

    def quoted(lead: str, texts: tuple[str, ...]) -> str:
        return f"{lead} {listing([code(text, 40) for text in texts], 2)}" if texts else ""

    parts = [
        f"+{summary.added:,} −{summary.removed:,}",
        count(summary.tests, "test") if summary.tests else "no test",
        "changelog" if summary.changelog else "",
        quoted("changes", summary.dependencies),
        quoted("adds", summary.new_names),
        quoted("removes", summary.removed_names),
        quoted("stray", summary.litter),
    ]
    return ", ".join(filter(None, parts))


def mergeable(row: RankedScorecard, verdict: Verdict) -> str:
    """The one word on whether it can be merged: the gate's, if there is a gate."""
    if row.gate_state is not None:
        return gate(row)
    if verdict.subject.kind == "problem":
        return row.standing
    if row.standing is Standing.ELIGIBLE:
        if blocks(row):
            return "not yet"
        is_beaten = _is_capped(row) and row.label != verdict.recommended
        return "needs approval" if waits(row, verdict) else "not advised" if is_beaten else "yes"
    return "not judged" if row.standing is Standing.ERROR else "no"


def mergeable_heading(verdict: Verdict) -> str:
    return "Gate" if verdict.min_score is not None else "Standing" if verdict.subject.kind == "problem" else "Mergeable"


def reply(verdict: Verdict, question: str, option: str) -> str:
    return code(
        f"/judge answer {question} {option}" if verdict.subject.kind == "issue" else f"--answer {question}={option}"
    )


def base(verdict: Verdict) -> str:
    return code(verdict.subject.base, 30) if verdict.subject.base else "the base"


def in_order(labels: Sequence[str], most: int = 3) -> str:
    """As `prose.names`, for labels whose order says something."""
    return listing([name(label) for label in labels], most + (len(labels) == most + 1))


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
    if entry.varied_inputs:
        sentence += f" The search tried {count(entry.varied_inputs, 'varied input')}."
    return sentence
