"""Many rivals, read as groups: a line for each group, and what to tell those who are not picked."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from judge.prose import capitalised, count, name
from judge.report import escaping, wording
from judge.types.verdict import Group, RankedScorecard, Standing, Verdict

HANDFUL = 5  # so many candidates still get a line each


@dataclass(frozen=True)
class GroupLine:
    place: int
    lead: RankedScorecard
    others: tuple[str, ...]
    text: str


@dataclass(frozen=True)
class Closing:
    labels: tuple[str, ...]
    command: str  # closes them all, with a sentence for their authors


def is_pile(verdict: Verdict) -> bool:
    return len(verdict.ranking) > HANDFUL and bool(verdict.groups)


def group_lines(verdict: Verdict) -> list[GroupLine]:
    rows = {row.label: row for row in verdict.ranking}
    lines: list[GroupLine] = []
    for place, group in enumerate(verdict.groups, 1):
        lead = rows[group.lead]
        why_below = wording.why_below(lead, [line.lead for line in lines], verdict)
        behaviour = _behaviour(group, verdict.groups[0]) or lead.summary
        stopped = [label for label in group.candidates if lead.gate and not rows[label].gate]
        unlike_lead = f"The gate stops {wording.in_order(stopped)}" if stopped else ""
        gate = wording.why_it_passes(lead), unlike_lead
        text = wording.sentences(behaviour, _state(lead, group), wording.credit(group), *gate, why_below)
        lines.append(GroupLine(place, lead, tuple(each for each in group.candidates if each != group.lead), text))
    return lines


def _behaviour(group: Group, first: Group) -> str:
    """What the first group's line has said is not said again."""
    is_repeated = group.does and group.does == first.does and group.falls_short and not first.falls_short
    does = "like group 1" if is_repeated else group.does
    return capitalised(", but ".join(filter(None, [does, group.falls_short])))


def _state(lead: RankedScorecard, group: Group) -> str:
    """What holds up the lead, where the group's behaviour does not already say it."""
    if group.falls_short or not group.does:
        return ""
    if lead.standing is not Standing.ELIGIBLE:
        return lead.summary
    return next((note.text for note in lead.notes if note.holds), "")


def not_in_a_group(verdict: Verdict) -> str:
    """Who could not be judged, and who was left out."""
    failed = [row.label for row in verdict.ranking if row.standing is Standing.ERROR]
    left_out = [each.label for each in verdict.subject.left_out]
    kinds = (("Not judged", failed), ("Left out", left_out))
    return wording.sentences(*(f"{kind}: {wording.in_order(labels, 6)}" for kind, labels in kinds if labels))


def roll(verdict: Verdict) -> Iterator[str]:
    """Every candidate once: with its group, or with the reason why it has none."""
    for place, group in enumerate(verdict.groups, 1):
        yield f"Group {place}: {', '.join(map(name, group.candidates))}"
    yield from unjudged(verdict)


def unjudged(verdict: Verdict) -> Iterator[str]:
    by_reason = defaultdict(list)
    for row in verdict.ranking:
        if row.standing is Standing.ERROR:
            by_reason[row.summary].append(row.label)
    for reason, labels in by_reason.items():
        yield f"Not judged: {', '.join(map(name, labels))}. {reason}"


def worth_of_agreement(verdict: Verdict) -> str:
    """Where all rivals behave alike, what that shows."""
    if len(verdict.groups) != 1 or len(verdict.groups[0].candidates) < 2 or verdict.subject.kind == "problem":
        return ""
    group = verdict.groups[0]
    everyone = "both" if len(group.candidates) == 2 else f"all {len(group.candidates):,}"
    stated = [row for row in verdict.inputs if row.source in ("example", "acceptance", "try") and row.wanted]
    if met := [row for row in stated if group.lead in row.as_wanted]:
        backing = f"They give the stated result for {count(len(met), 'input')}; beyond that, they may share a mistake."
    elif stated:
        backing = "They share a mistake: none gives the stated result."
    else:
        backing = "No result that the issue or a maintainer states was checked, so they may all be wrong in one way."
    return f"Behaving alike shows that {everyone} agree, not that they are right. {backing}"


def closings(verdict: Verdict) -> list[Closing]:
    """For after the best is merged. The judge itself closes nothing."""
    if verdict.best is None or not (verdict.subject.kind == "issue" or is_pile(verdict)):
        return []
    handles = {
        row.label: str(row.origin.number or row.origin.branch) for row in verdict.ranking if _is_closable(row, verdict)
    }
    by_sentence = defaultdict(list)
    for group in verdict.groups:
        for label in group.candidates:
            if label != verdict.best and label in handles:
                by_sentence[_farewell(label, group, verdict.best)].append(label)
    return [
        Closing(tuple(labels), _command([handles[label] for label in labels], sentence, verdict.subject.repository))
        for sentence, labels in by_sentence.items()
    ]


def _is_closable(row: RankedScorecard, verdict: Verdict) -> bool:
    """`gh` finds a pull request by its branch too. On GitHub, a branch with no number has none."""
    return bool(row.origin.number or (row.origin.branch and verdict.subject.kind != "issue"))


def _farewell(label: str, group: Group, best: str) -> str:
    thanks = f"Thank you for working on this. We went with {name(best)}"
    if best == group.lead and label == group.copy_of:
        return f"{thanks}, which makes the same change. You had it first, and the credit is yours too."
    if best in group.candidates:
        return f"{thanks}, which behaves the same on everything that we ran."
    return f"{thanks}, because this change {group.falls_short}." if group.falls_short else f"{thanks} for this issue."


def _command(handles: list[str], sentence: str, repository: str) -> str:
    where = ["--repo", repository] if repository else []
    options = shlex.join([*where, "--comment", escaping.markdown(sentence, in_table=False)])
    if len(handles) == 1:
        return f"gh pr close {shlex.join(handles)} {options}"
    return f'for pr in {shlex.join(handles)}; do gh pr close "$pr" {options}; done'
