"""What one pull request of a pile is told about itself.

No rival, rank, score or count is in it: those shift with every push, and each shift would rewrite every comment.
"""

from judge.prose import code
from judge.report import wording
from judge.types.verdict import RankedScorecard, Standing, Verdict

_MOST_POINTS = 4


def title(row: RankedScorecard, verdict: Verdict) -> str:
    this = f"This pull request, at {code(row.origin.commit[:7])}," if row.origin.commit else "This pull request"
    if row.standing is Standing.ERROR:
        return f"{this} could not be judged."
    if row.label == verdict.best and not verdict.undecided:
        state = "is the one to merge" if row.label == verdict.recommended else "is the best bet"
        return f"{this} {state}{'' if _is_clear(row, verdict) else ', but cannot be merged yet'}."
    if wording.waits(row, verdict):
        return f"{this} waits for a maintainer."
    if _is_clear(row, verdict):
        return f"{this} {'passes the gate' if row.gate else 'breaks nothing'}. Others were opened for the same issue."
    return f"{this} cannot be merged as it is."


def _is_clear(row: RankedScorecard, verdict: Verdict) -> bool:
    return wording.mergeable(row, verdict) in ("passes", "yes")


def points(row: RankedScorecard, verdict: Verdict) -> list[str]:
    found = [] if row.standing is Standing.ELIGIBLE else [f"{row.summary.removesuffix('.')}."]
    found += [f"It {each.falls_short}." for each in verdict.groups if row.label in each.candidates and each.falls_short]
    about_rivals = wording.flags_of(fact for fact in row.facts if "rivals" in fact.values)
    found += [note.text for note in wording.concerns(row) if note.flag not in about_rivals]
    return found[:_MOST_POINTS]
