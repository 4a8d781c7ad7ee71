"""The three dimensions that come from reading the code: complexity, readability and security.

The steps are coarse, so that patches of the same quality tie. Size and an ordinary new branch cost nothing.
"""

from math import ceil

from judge.types.analysis import Analysis, Finding
from judge.types.facts import Fact
from judge.types.verdict import Score

STATIC = ("complexity", "readability", "security")
NEEDLESS = ("unused-code", "needless-layers", "copied-code", "unreachable-code")
UNREAD_AT_MOST = 3.5  # 70 of 100: a doubt alone fails no gate
LINES_FOR_A_POINT = 50  # of needless code
BULK = 200  # from this many needless lines on, the program is also harder to follow
COST_OF_BULK, COST_OF_A_TANGLE = 1.5, 1.0
# For each kind of finding, however often it is repeated.
READABILITY_COSTS = {"low": 0.25, "medium": 0.75, "high": 1.5}
SECURITY_COSTS = {"low": 0.5, "medium": 2.5, "high": 5.0}


def bounded(score: float, unopposed: float = 0) -> Score:
    """A score from 0 to 5. `judge.report` gives it its reason."""
    score, unopposed = (round(min(5.0, max(0.0, value)), 2) for value in (score, unopposed))
    return Score(score, "", unopposed if unopposed > score else None)


def findings_of(analysis: Analysis, dimension: str) -> list[Finding]:
    return [finding for finding in analysis.findings if finding.dimension == dimension]


def found_in(analysis: Analysis, *ids: str) -> list[Fact]:
    return [fact for id in ids for fact in analysis.facts if fact.id == id]


def has_evidence(analysis: Analysis, dimension: str) -> bool:
    return bool(findings_of(analysis, dimension) or analysis.analysed.get(dimension) or analysis.unreadable)


def unread(analysis: Analysis, dimension: str) -> list[str]:
    """The changed source files that no analyser read for this dimension."""
    read = analysis.analysed.get(dimension, ())
    return [*analysis.unreadable, *(path for path in analysis.skimmed if path not in read)]


def needless_lines(analysis: Analysis) -> int:
    return sum(fact.values["lines"] for fact in found_in(analysis, *NEEDLESS))


def _earned(analysis: Analysis, dimension: str, cost: float) -> Score:
    """Code that no analyser read never gets full marks by silence."""
    return bounded(min(5 - cost, UNREAD_AT_MOST if unread(analysis, dimension) else 5))


def _cost_of_findings(analysis: Analysis, dimension: str, costs: dict[str, float]) -> float:
    kinds = {(finding.rule, finding.severity) for finding in findings_of(analysis, dimension)}
    return sum(costs[severity] for _, severity in kinds)


def complexity(analysis: Analysis) -> Score:
    cost = COST_OF_A_TANGLE if found_in(analysis, "tangled") else 0
    if needless_lines(analysis) >= BULK:
        cost += COST_OF_BULK
    return _earned(analysis, "complexity", cost)


def readability(analysis: Analysis) -> Score:
    cost = _cost_of_findings(analysis, "readability", READABILITY_COSTS)
    return _earned(analysis, "readability", cost + ceil(needless_lines(analysis) / LINES_FOR_A_POINT))


def security(analysis: Analysis) -> Score:
    return _earned(analysis, "security", _cost_of_findings(analysis, "security", SECURITY_COSTS))
