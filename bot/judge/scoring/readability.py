"""Lint findings, docstrings, naming, line length and nesting that the change adds."""

from collections import Counter
from math import sqrt

from judge.model.analysis import Analysis
from judge.model.verdict import Score
from judge.scoring.static import files_read, marked_down
from judge.scoring.wording import bounded, first_finding

COSTS = {"low": 0.25, "medium": 0.75, "high": 1.5}


def score(analysis: Analysis) -> Score:
    findings = [finding for finding in analysis.findings if finding.dimension == "readability"]
    # One habit repeated is not as bad as as many different faults.
    repeats = Counter((finding.rule, finding.severity) for finding in findings)
    cost = sum(COSTS[severity] * sqrt(times) for (_, severity), times in repeats.items())
    where = files_read(analysis, "readability")
    clean = f"No new finding in {where}" if where else "Changes no source file"
    return marked_down(
        Score(bounded(5 - cost), first_finding(findings) if findings else clean), analysis, "readability"
    )
