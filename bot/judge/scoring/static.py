"""The three dimensions that come from reading the code: complexity, readability and security."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt
from statistics import median

from judge.types.analysis import Analysis, Finding
from judge.types.verdict import Score

STATIC = ("complexity", "readability", "security")
UNREAD_AT_MOST = 2.5
# Smaller patches are not right more often, so branches and size weigh little.
COST_OF_A_BRANCH, MOST_FOR_BRANCHES = 0.02, 1.0
TANGLED, COST_OF_A_TANGLE = 10, 0.2  # McCabe's limit; each branch that takes a function from under it to past it
OUTLIER_RATIO, OUTLIER_LINES, COST_OF_SCOPE = 5, 100, 1.0
READABILITY_COSTS = {"low": 0.25, "medium": 0.75, "high": 1.5}
SECURITY_COSTS = {"low": 0.5, "medium": 2.5, "high": 5.0}


def bounded(score: float, unopposed: float = 0) -> Score:
    """A score from 0 to 5. `judge.report.reasons` gives it its reason."""
    score, unopposed = (round(min(5.0, max(0.0, value)), 2) for value in (score, unopposed))
    return Score(score, "", unopposed if unopposed > score else None)


def findings_of(analysis: Analysis, dimension: str) -> list[Finding]:
    return [finding for finding in analysis.findings if finding.dimension == dimension]


def has_evidence(analysis: Analysis, dimension: str) -> bool:
    return bool(findings_of(analysis, dimension) or analysis.analysed.get(dimension) or analysis.unreadable)


def is_unread(analysis: Analysis, dimension: str) -> bool:
    unknown = analysis.source_lines > 0 and not analysis.analysed.get(dimension) and not analysis.branching
    return unknown or bool(analysis.unreadable)


def _marked_down(score: Score, analysis: Analysis, dimension: str) -> Score:
    """Code that no analyser could read never gets full marks by silence."""
    return bounded(UNREAD_AT_MOST) if is_unread(analysis, dimension) and (score.score or 0) > UNREAD_AT_MOST else score


def branches_added(analysis: Analysis) -> tuple[int, int]:
    """In all, and past McCabe's limit."""
    added = max(0, sum(max(each.after, 1) - max(each.before, 1) for each in analysis.branching))
    return added, sum(max(0, each.after - TANGLED) for each in analysis.branching if each.before <= TANGLED)


def usual_size(analysis: Analysis, rivals: Sequence[Analysis]) -> float | None:
    """What its rivals change, in source lines, if it changes far more."""
    usual = median([rival.source_lines for rival in rivals]) if len(rivals) >= 2 else 0
    return usual if usual and analysis.source_lines > max(OUTLIER_LINES, OUTLIER_RATIO * usual) else None


def complexity(analysis: Analysis, rivals: Sequence[Analysis] = ()) -> Score:
    added, tangle = branches_added(analysis)
    own = 5 - min(MOST_FOR_BRANCHES, COST_OF_A_BRANCH * added) - COST_OF_A_TANGLE * tangle
    return _marked_down(bounded(own - COST_OF_SCOPE * bool(usual_size(analysis, rivals)), own), analysis, "complexity")


def readability(analysis: Analysis) -> Score:
    # One habit repeated is not as bad as as many different faults.
    repeats = Counter((finding.rule, finding.severity) for finding in findings_of(analysis, "readability"))
    cost = sum(READABILITY_COSTS[severity] * sqrt(times) for (_, severity), times in repeats.items())
    return _marked_down(bounded(5 - cost), analysis, "readability")


def security(analysis: Analysis) -> Score:
    kinds = {(finding.rule, finding.severity) for finding in findings_of(analysis, "security")}
    return _marked_down(bounded(5 - sum(SECURITY_COSTS[severity] for _, severity in kinds)), analysis, "security")
