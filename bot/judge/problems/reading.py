"""Readability and security, from the analysers that read pull requests, at ai-code-judge's prices."""

import ast
import hashlib
from collections.abc import Sequence
from dataclasses import replace

from judge.analysis import analyse
from judge.problems.types import Solution
from judge.prose import code
from judge.report.static_reasons import with_static_reason
from judge.scoring.static import readability, security
from judge.types.analysis import Analysis
from judge.types.contest import Blob, FileChange
from judge.types.verdict import Score

NO_DOCSTRING_COST = 1.0
# Whatever a solution's file is called, the analysers must take it for Python source and not for a test.
NEUTRAL_PATH = "solution.py"


def analyse_all(solutions: Sequence[Solution]) -> list[Analysis]:
    patches = []
    for solution in solutions:
        content = solution.source.encode()
        blob = Blob(hashlib.sha256(content).hexdigest(), content=content, size=len(content))
        lines = tuple(range(1, solution.source.removesuffix("\n").count("\n") + 2))
        patches.append([FileChange(NEUTRAL_PATH, None, blob, added=lines)])
    return [
        replace(
            analysis,
            findings=tuple(replace(finding, path=solution.file) for finding in analysis.findings),
            analysed={dimension: (solution.file,) * len(paths) for dimension, paths in analysis.analysed.items()},
            unreadable=(solution.file,) if analysis.unreadable or solution.unreadable else (),
        )
        for solution, analysis in zip(solutions, analyse(patches), strict=True)
    ]


def _is_documented(source: str) -> bool:
    holders = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
    try:
        return any(isinstance(node, holders) and ast.get_docstring(node) for node in ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def score_readability(solution: Solution, analysis: Analysis) -> Score:
    if analysis.unreadable or _is_documented(solution.source):
        return with_static_reason(readability(analysis), "readability", analysis)
    others = tuple(f for f in analysis.findings if f.dimension == "readability" and f.rule != "docstring")
    analysis = replace(analysis, findings=others)
    rest = with_static_reason(readability(analysis), "readability", analysis)
    reason = f"{code(solution.file)} has no docstring at all" + (f"; {rest.rationale}" if others else "")
    return Score(round(max(0.0, (rest.score or 0) - NO_DOCSTRING_COST), 2), reason)


def score_security(analysis: Analysis) -> Score:
    """Each distinct finding costs what a medium one does in a pull request: 2.5."""
    findings = tuple(replace(finding, severity="medium") for finding in analysis.findings)
    analysis = replace(analysis, findings=findings)
    return with_static_reason(security(analysis), "security", analysis)
