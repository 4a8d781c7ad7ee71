"""The reasons beside complexity, readability and security: what was checked, and what would earn the rest."""

from collections.abc import Sequence
from dataclasses import replace

from judge.policy import sentence
from judge.policy.phrases import quoted
from judge.prose import count, place
from judge.scoring import static
from judge.types.analysis import Analysis, Finding
from judge.types.verdict import Score

_CHECKED = {
    "complexity": "No function in {} became hard to follow",
    "readability": "No new lint error, and no unused or copied code, in {}",
    "security": "No new risky call or secret in {}",
}


def first_finding(findings: Sequence[Finding]) -> str:
    worst = min(findings, key=lambda f: (("high", "medium", "low").index(f.severity), f.path, f.line))
    more = f"; {count(len(findings) - 1, 'more finding')}" if len(findings) > 1 else ""
    where = place(worst.path, worst.line)
    return f"{'' if worst.message.startswith(where) else f'{where}: '}{worst.message.rstrip('.')}{more}"


def _charges(dimension: str, analysis: Analysis) -> list[str]:
    charges: list[str] = []
    needless = static.needless_lines(analysis)
    if dimension == "complexity":
        charges += map(sentence, static.found_in(analysis, "tangled"))
        if needless >= static.BULK:
            charges.append(f"Adds {count(needless, 'needless line')}; taking them out earns the rest")
    if dimension == "readability":
        charges += map(sentence, static.found_in(analysis, *static.NEEDLESS))
    if findings := static.findings_of(analysis, dimension):
        charges.append(first_finding(findings))
    if unread := static.unread(analysis, dimension):
        charges.append(f"{quoted(unread)} could not be analysed")
    return charges


def with_static_reason(score: Score, dimension: str, analysis: Analysis) -> Score:
    if score.score is None:
        reason = "No changed file could be analysed for this"
    elif charges := _charges(dimension, analysis):
        reason = ". ".join(charges)
    elif files := analysis.analysed.get(dimension):
        reason = _CHECKED[dimension].format(quoted(files))
    else:
        reason = "Changes no source file" + (", and adds no secret" if dimension == "security" else "")
    return replace(score, rationale=reason)
