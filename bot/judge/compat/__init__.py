"""The Python API of ai-code-judge, as adapters over the judge's own stages."""

from judge.compat.evaluating import evaluate_candidate, rank
from judge.compat.values import Candidate, Dimension, DimensionScore, Evaluation, Rubric, Verdict
from judge.problems.types import Problem

__all__ = [
    "Candidate",
    "Dimension",
    "DimensionScore",
    "Evaluation",
    "Problem",
    "Rubric",
    "Verdict",
    "evaluate_candidate",
    "rank",
]
