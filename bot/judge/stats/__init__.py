"""pass@k and paired comparisons. The same request gives the same result on any machine."""

from judge.stats.bootstrap import compare
from judge.stats.passing import pass_at_k

__all__ = ["compare", "pass_at_k"]
