"""Unsafe calls, secrets and risky workflow edits that the change adds."""

from judge.model.analysis import Analysis
from judge.model.verdict import Score
from judge.scoring.static import files_read, marked_down
from judge.scoring.wording import bounded, first_finding

COSTS = {"low": 0.5, "medium": 2.5, "high": 5.0}


def score(analysis: Analysis) -> Score:
    findings = [finding for finding in analysis.findings if finding.dimension == "security"]
    cost = sum(COSTS[severity] for _, severity in {(finding.rule, finding.severity) for finding in findings})
    where = files_read(analysis, "security")
    clean = f"No new finding in {where}" if where else "Changes no source file, and adds no secret"
    return marked_down(Score(bounded(5 - cost), first_finding(findings) if findings else clean), analysis, "security")
