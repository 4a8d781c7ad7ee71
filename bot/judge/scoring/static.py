"""What the three dimensions that come from reading the code have in common."""

from judge.model.analysis import Analysis
from judge.model.verdict import Score
from judge.prose import code, listing

UNREAD_AT_MOST = 2.5


def files_read(analysis: Analysis, dimension: str) -> str:
    return listing([code(path) for path in analysis.analysed.get(dimension, ())], 2)


def has_evidence(analysis: Analysis, dimension: str) -> bool:
    found = any(finding.dimension == dimension for finding in analysis.findings)
    return found or bool(analysis.analysed.get(dimension) or analysis.unreadable)


def marked_down(score: Score, analysis: Analysis, dimension: str) -> Score:
    """Code that no analyser could read never gets full marks by silence."""
    unread = analysis.source_lines > 0 and not analysis.analysed.get(dimension) and not analysis.branching
    if not (analysis.unreadable or unread) or (score.score or 0) <= UNREAD_AT_MOST:
        return score
    where = listing([code(path) for path in analysis.unreadable], 2) or "Its source"
    return Score(UNREAD_AT_MOST, f"{where} could not be analysed")
