"""Cyclomatic complexity added; scope, for outliers only. Smaller is not more often right, so both weigh little."""

from collections.abc import Sequence
from statistics import median

from judge.model.analysis import Analysis
from judge.model.verdict import Score
from judge.prose import code, count, place
from judge.scoring.static import files_read, marked_down
from judge.scoring.wording import bounded

COST_OF_A_BRANCH, MOST_FOR_BRANCHES = 0.02, 1.0
TANGLED, COST_OF_A_TANGLE = 10, 0.2  # McCabe's limit; each branch that takes a function from under it to past it
OUTLIER_RATIO, OUTLIER_LINES, COST_OF_SCOPE = 5, 100, 1.0


def score(analysis: Analysis, rivals: Sequence[Analysis] = ()) -> Score:
    changed = analysis.branching
    added = max(0, sum(max(each.after, 1) - max(each.before, 1) for each in changed))
    tangle = sum(max(0, each.after - TANGLED) for each in changed if each.before <= TANGLED)
    own = 5 - min(MOST_FOR_BRANCHES, COST_OF_A_BRANCH * added) - COST_OF_A_TANGLE * tangle
    if added or tangle:
        worst = max(changed, key=lambda each: (each.after - each.before, each.path, each.line))
        total = f"has a complexity of {worst.after}" + (f", up from {worst.before}" if worst.before else "")
        function = f"{code(worst.function)} ({place(worst.path, worst.line)})"
        reason = f"Adds {count(added, 'branch', 'branches')}; {function} {total}"
    else:
        where = files_read(analysis, "complexity")
        reason = f"Adds no branch in {where}" if where else "Changes no source file"
    usual = median([rival.source_lines for rival in rivals]) if len(rivals) >= 2 else 0
    if usual and analysis.source_lines > max(OUTLIER_LINES, OUTLIER_RATIO * usual):
        reason += f"; changes {analysis.source_lines:,} source lines where its rivals change about {usual:,.0f}"
        return marked_down(Score(bounded(own - COST_OF_SCOPE), reason, bounded(own)), analysis, "complexity")
    return marked_down(Score(bounded(own), reason), analysis, "complexity")
