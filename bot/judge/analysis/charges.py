"""The findings that cost a pull request points, as facts that its agent can repair."""

from collections.abc import Iterator
from dataclasses import replace

from judge.analysis import litter
from judge.analysis.project import is_shipped
from judge.types.analysis import Analysis, Finding
from judge.types.facts import Fact

TANGLED = 20  # a function's cyclomatic complexity
MANY_BRANCHES = 10
_MOST_LISTED = 5


def without_style(analysis: Analysis) -> Analysis:
    """Naming, long lines and docstrings are for the project's own linter: merged commits are full of such findings."""
    return replace(analysis, findings=tuple(filter(_matters, analysis.findings)))


def _matters(finding: Finding) -> bool:
    if finding.rule == litter.RULE:
        return True
    return finding.severity != "low" and (finding.dimension == "security" or is_shipped(finding.path))


def charges(analysis: Analysis) -> Iterator[Fact]:
    for id, dimension in (("lint-finding", "readability"), ("security-doubt", "security")):
        if found := [each for each in analysis.findings if (each.dimension, each.severity) == (dimension, "medium")]:
            yield Fact(id, values={"findings": list(map(_listed, found[:_MOST_LISTED])), "count": len(found)})
    if analysis.skimmed:
        yield Fact("no-analyser", values={"files": list(analysis.skimmed)})
    yield from _tangle(analysis)


def _listed(finding: Finding) -> dict[str, object]:
    return {"path": finding.path, "line": finding.line, "message": finding.message}


def _tangle(analysis: Analysis) -> Iterator[Fact]:
    """Branches that only moved to another function are not new."""
    in_all = sum(each.after - each.before for each in analysis.branching)
    grown = [each for each in analysis.branching if each.after > TANGLED and each.after - each.before >= MANY_BRANCHES]
    if grown and in_all >= MANY_BRANCHES:
        worst = max(grown, key=lambda each: each.after)
        values = {"function": worst.function, "before": worst.before, "after": worst.after}
        yield Fact("tangled", path=worst.path, line=worst.line, values=values)
