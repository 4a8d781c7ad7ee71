"""The few sentences that say what decided between first and second."""

from collections.abc import Sequence
from dataclasses import replace

from judge.policy import CAPPING_FLAGS, POLICY
from judge.policy.rules import CAP
from judge.prose import code, count, headed, listing, name, names
from judge.ranking.composite import scores_of
from judge.ranking.gate import blocks, holds
from judge.ranking.order import placed_by
from judge.types.verdict import RankedScorecard, Standing, Verdict

_WORTH_SAYING = 0.2  # a lead in one dimension
_STATES = {
    Standing.FAILING: "is failing",
    Standing.ERROR: "could not be judged",
    Standing.DISQUALIFIED: "is disqualified",
}


def justify(verdict: Verdict) -> str:
    rows = verdict.ranking
    if not rows:
        return "There is no candidate to judge."
    if verdict.base_problem:
        return f"{verdict.base_problem}."
    if verdict.recommended is None and verdict.best is not None:
        parts = _needs_work(verdict)
    elif verdict.recommended is None:
        parts = _nobody(rows)
    elif len(rows) > len(verdict.groups) > 1:
        parts = _first_two_groups(verdict)
    elif verdict.tied:
        parts = _tie(rows[: len(verdict.tied)], verdict)
    elif len(rows) == 1:
        parts = _alone(rows[0], verdict)
    else:
        parts = _first_and_second(rows[0], rows[1], verdict)
    return " ".join(filter(None, parts))


def _first_two_groups(verdict: Verdict) -> list[str]:
    """The groups show who is alike, so what is left to say is why one lead beats the next."""
    rows = {row.label: row for row in verdict.ranking}
    first, second = (rows[group.lead] for group in verdict.groups[:2])
    if first.rank == second.rank and second.label in verdict.tied:
        return _tie((first, second), verdict)
    return _first_and_second(first, replace(second, placed_by=placed_by(first, second)), verdict)


def _state(row: RankedScorecard) -> str:
    return headed(f"{name(row.label)} {_STATES[row.standing]}", row.summary)


def _nobody(rows: tuple[RankedScorecard, ...]) -> list[str]:
    if len(rows) == 1:
        return [_state(rows[0])]
    judged = any(row.standing is not Standing.ERROR for row in rows)
    return ["No candidate is eligible." if judged else "No candidate could be judged.", *map(_state, rows[:2])]


def _needs_work(verdict: Verdict) -> list[str]:
    best = next(row for row in verdict.ranking if row.label == verdict.best)
    first = verdict.ranking[0]
    if best.standing is Standing.ELIGIBLE and (blocked := blocks(best)):
        return [headed(f"{name(best.label)} does best, but cannot be merged as it is", blocked[0].text)]
    if first.standing is not Standing.ELIGIBLE:
        return [_state(best)]
    why = _demotion(best, first) if first.demotion > best.demotion else ""
    fewer = "it passes fewer of the tests that tell them apart" if set(first.behaviour) < set(best.behaviour) else ""
    return [_state(best), headed(f"{name(first.label)} breaks nothing, but is the worse bet", why or fewer)]


def _tried(row: RankedScorecard, verdict: Verdict) -> str:
    tests = row.tests_total + sum(line.kind == "test" for line in verdict.matrix)
    examples, varied = (
        sum(line.kind == "example" for line in verdict.matrix),
        sum(p.varied_inputs for p in verdict.procedures),
    )
    counts = ((tests, "test"), (examples, "example"), (varied, "varied input"))
    return listing([count(number, noun) for number, noun in counts if number])


def _alike(rows: Sequence[RankedScorecard], verdict: Verdict) -> str:
    """Whether what ran tells the first of these from the rest."""
    first = rows[0]
    if not first.behaves_as:
        return ""
    alike = [
        row.label for row in verdict.ranking if row.behaves_as == first.behaves_as and row.standing is first.standing
    ]
    group = next((each.candidates for each in verdict.groups if first.label in each.candidates), alike)
    alike = [label for label in alike if label in group]
    if rows[1].label in alike:
        return f"{names(alike, 4)} behave alike on everything that ran ({_tried(first, verdict)})."
    apart = (each for each in verdict.inputs if each.outcomes.get(first.label) != each.outcomes.get(rows[1].label))
    both = f"{name(first.label)} and {name(rows[1].label)}"
    if row := next((each for each in apart if {first.label, rows[1].label} <= each.outcomes.keys()), None):
        return f"{both} differ on {row.input}, and nothing that ran says which is right."
    return f"Nothing that ran says whether {name(first.label)} or {name(rows[1].label)} is right."


def _preference(first: RankedScorecard, second: RankedScorecard, verdict: Verdict) -> str:
    """Why the scores put one first where the tests did not."""
    winner, loser, ours, theirs = name(first.label), name(second.label), first.change, second.change
    if held := next((note for note in second.notes if note.holds and note.flag not in first.flags), None):
        return headed(f"{winner} comes first, and {loser} needs approval", held.text)
    if ours and theirs and theirs.litter and not ours.litter:
        return f"{winner} comes first because {loser} leaves {listing(list(map(code, theirs.litter)), 2)} behind."
    if ours and theirs and ours.tests and not theirs.tests:
        return f"{winner} comes first because it has a test and {loser} has none."
    if own := next((note for note in second.notes if note.flag in CAPPING_FLAGS - set(first.flags)), None):
        return headed(f"{winner} comes first, and {loser} needs a look", own.text)
    return _trade(first, second, verdict, winner) or f"{winner} comes first by a hair; either would do."


def _record(row: RankedScorecard, verdict: Verdict) -> str:
    """What an eligible candidate has shown, as a predicate."""
    if verdict.subject.kind == "problem" and row.tests_total:
        return f"passes {row.tests_passed:,} of {count(row.tests_total, 'case')}"
    if row.tests_total and row.tests_passed == row.tests_total:
        return "breaks no test"
    return f"passes {row.tests_passed:,} of the base's {count(row.tests_total, 'test')}" if row.tests_total else ""


def _proofs(row: RankedScorecard, verdict: Verdict) -> list[str]:
    return [
        line.test for line in verdict.matrix if line.counted and line.shows == "fix" and row.label in line.passed_by
    ]


def _alone(row: RankedScorecard, verdict: Verdict) -> list[str]:
    proof = _proofs(row, verdict)
    facts = [_record(row, verdict), _passes(proof) if proof and verdict.subject.kind != "problem" else ""]
    parts = [f"{name(row.label)} {' and '.join(filter(None, facts)) or 'is eligible'}."]
    if row.change and not row.fingerprint:
        return [f"{name(row.label)} breaks no test, but changes no code, so it fixes no fault."]
    if (scores := scores_of(row)) and not row.change:
        weakest = min(scores, key=lambda dimension: scores[dimension])
        lowest = f", and is weakest on {_spoken(weakest)} ({scores[weakest]:.1f} of 5)"
        parts.append(f"It scores {row.composite:.1f}{lowest if len(set(scores.values())) > 1 else ''}.")
    return parts


def _tie(tied: tuple[RankedScorecard, ...], verdict: Verdict) -> list[str]:
    first = tied[0]
    everyone = names((row.label for row in tied), 6)
    if first.fingerprint and all(row.fingerprint == first.fingerprint for row in tied):
        return [f"{everyone} tie: they make the same change, so {name(first.label)} is as good as any."]
    rival = next(row for row in tied[1:] if not row.fingerprint or row.fingerprint != first.fingerprint)
    if (held := holds(rival, verdict.require_approval)) and not holds(first, verdict.require_approval):
        choice = headed(f"{name(first.label)} is named because {name(rival.label)} needs approval", held[0].text)
    elif first.behaves_as == rival.behaves_as and first.origin.opened_at and rival.origin.opened_at:
        choice = f"{name(first.label)} is named because it came first."
    elif first.convergence > rival.convergence:
        choice = f"{name(first.label)} is named because it is the most like its rivals, which is only a hint."
    elif (first.composite or 0) > (rival.composite or 0):
        choice = f"{name(first.label)} is named for its higher composite."
    else:
        choice = f"Naming {name(first.label)} is an arbitrary choice."
    if first.behaves_as and all(scores_of(row) == scores_of(first) for row in tied):
        return [_alike([first, rival], verdict), choice]
    if all(scores_of(row) == scores_of(first) for row in tied):
        return [f"{everyone} tie, with the same score on every dimension.", choice]
    unlike = next(row for row in tied if scores_of(row) != scores_of(first))
    how = f"at {first.composite:.1f}" if verdict.scoring == "weighted" else f"under {code(verdict.scoring)}"
    return [f"{everyone} tie {how}.", _trade(first, unlike, verdict, name(first.label)), choice]


def _first_and_second(first: RankedScorecard, second: RankedScorecard, verdict: Verdict) -> list[str]:
    winner = name(first.label)
    if second.standing is not Standing.ELIGIBLE:
        record = _record(first, verdict)
        only = f"Only {winner} is eligible{f', and it {record}' if record else ''}."
        if first.change:
            proof = _proofs(first, verdict)
            if sum(row.standing is Standing.ELIGIBLE for row in verdict.ranking) > 1:
                return [f"{winner} {_passes(proof)}." if proof else "", _state(second)]
            return [
                f"It is the only one that can be merged{f', and it {_passes(proof)}' if proof else ''}.",
                _state(second),
            ]
        return [only, _state(second), _trade(first, second, verdict, winner)]
    if first.rank == second.rank and (blocked := blocks(second)):
        return [headed(f"{name(second.label)} does as well, but cannot be merged as it is", blocked[0].text)]
    if cause := _by_tests(first, second, verdict) or _by_model(first, second, verdict):
        return [cause, "" if first.change else _trade(first, second, verdict, "It")]
    if first.behaves_as and verdict.scoring == "weighted" and second.cap != CAP:
        return [_alike([first, second], verdict), _preference(first, second, verdict)]
    ours, theirs = first.composite or 0, second.composite or 0
    if verdict.scoring != "weighted":
        lead = f"{winner} comes before {name(second.label)} under {code(verdict.scoring)}"
        if verdict.scoring == "consensus":
            lead += ", which looks only at likeness to rivals and size"
        elif first.convergence > second.convergence:
            lead += ", and is more like its rivals"
        return [f"{lead}.", _trade(first, second, verdict, "It")]
    if ours == theirs:
        lead = f"{winner} scores higher than {name(second.label)} before the cap of {ours:g}"
    else:
        lead = f"{winner} scores {ours:.1f}, against {theirs:.1f} for {name(second.label)}"
        lead += ", which is capped there" if second.cap == theirs else ", so it is close" if ours - theirs < 1 else ""
    shared = sorted(set(_proofs(first, verdict)) & set(_proofs(second, verdict)))
    both = f"Both pass {listing([code(test, 80) for test in shared], 1)}, unlike the base." if shared else ""
    return [f"{lead}.", _trade(first, second, verdict, "It"), both if verdict.subject.kind != "problem" else ""]


def _tests(tests: list[str]) -> str:
    return listing([code(test, 80) for test in tests], 2)


def _passes(tests: list[str]) -> str:
    unique = sorted(set(tests))
    return f"passes {_tests(unique)}, which {'fail' if unique[1:] else 'fails'} on the base"


def _by_tests(first: RankedScorecard, second: RankedScorecard, verdict: Verdict) -> str:
    """The step of the fixed order that separates the two, if one does."""
    winner, loser = name(first.label), name(second.label)
    apart = [row for row in verdict.matrix if first.label in row.passed_by and second.label not in row.passed_by]
    if second.placed_by == "acceptance":
        answered = any(fact.id == "answered" for fact in verdict.facts)
        passed = count(first.acceptance_passed, "answer or acceptance test" if answered else "acceptance test")
        fewer = f"only {second.acceptance_passed:,}" if second.acceptance_passed else "none"
        return f"{winner} passes {passed}, and {loser} {fewer}."
    if second.placed_by == "demotion":
        return headed(f"{winner} comes first because {loser} is marked down", _demotion(first, second))
    if second.placed_by != "behaviour":
        return ""
    tests = sorted({row.test for row in apart if row.counted})
    if not tests:
        extra = len(set(first.behaviour) - set(second.behaviour))
        return f"{winner} passes every counted test that {loser} passes, and {extra:,} more."
    if verdict.subject.kind == "problem":
        return f"{winner} passes {_tests(tests)}, and {loser} does not."
    shown = (row for row in verdict.inputs if first.label in row.as_wanted and second.label not in row.as_wanted)
    if row := next((row for row in shown if second.label in row.outcomes and row.wanted != "passes"), None):
        return f"{winner} gives {row.wanted} for {row.input}, {row.origin}; {loser} does not."
    by_kind = {
        kind: sorted({row.test for row in apart if row.counted and row.shows == kind}) for kind in ("fix", "guard")
    }
    if by_kind["fix"]:
        return f"{winner} {_passes(by_kind['fix'])} and on {loser}."
    return f"{winner} still passes {_tests(by_kind['guard'] or tests)}, and {loser} no longer does."


def _demotion(first: RankedScorecard, second: RankedScorecard) -> str:
    """A note that holds the gate is the cause of a demotion; failing that, one that the winner does not have."""
    demoting = {POLICY[fact.id].flag for fact in second.facts if fact.id in POLICY and POLICY[fact.id].demotes}
    own = [note for note in second.notes if note.holds or note.flag not in first.flags]
    cause = min(own, key=lambda note: (not note.holds, note.flag not in demoting), default=None)
    return cause.text if cause else ""


def _by_model(first: RankedScorecard, second: RankedScorecard, verdict: Verdict) -> str:
    """The model's part, where it had one in this order."""
    if not verdict.review:
        return ""
    winner, loser = name(first.label), name(second.label)
    listens = verdict.scoring in ("copeland", "elo", "ensemble")
    if second.crashes_for_model and not first.crashes_for_model and first.method_score == second.method_score:
        return f"{winner} and {loser} tie, but {loser} crashes on an input from the model, which breaks the tie."
    preferred = any(
        entry.winner == first.label and second.label in (entry.first, entry.second)
        for entry in verdict.review.comparisons
    )
    if preferred and listens:
        return f"{winner} comes before {loser} under {code(verdict.scoring)}, which counts the model's vote for it."
    return ""


def _spoken(dimension: str) -> str:
    return dimension.replace("_", " ")


def _leads(row: RankedScorecard, other: RankedScorecard, verdict: Verdict) -> str:
    """The dimensions on which `row` is better, the weightiest lead first."""
    ours, theirs = scores_of(row), scores_of(other)
    least = _WORTH_SAYING if row.change else 0
    ahead = [dimension for dimension in ours if ours[dimension] > theirs.get(dimension, ours[dimension]) + least]
    ahead.sort(key=lambda dimension: verdict.weights[dimension] * (theirs[dimension] - ours[dimension]))
    described = []
    for dimension in ahead:
        digits = 2 if f"{ours[dimension]:.1f}" == f"{theirs[dimension]:.1f}" else 1
        described.append(f"{_spoken(dimension)} ({ours[dimension]:.{digits}f} to {theirs[dimension]:.{digits}f})")
    return listing(described, len(described))


def _trade(first: RankedScorecard, second: RankedScorecard, verdict: Verdict, subject: str) -> str:
    ahead, behind = _leads(first, second, verdict), _leads(second, first, verdict)
    clauses = [ahead and f"{subject} leads on {ahead}", behind and f"{name(second.label)} is better on {behind}"]
    return f"{'; '.join(filter(None, clauses))}." if ahead or behind else ""
