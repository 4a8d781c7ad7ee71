"""From scorecards to a verdict: the order, the recommendation and the gate. Everything here is pure."""

from judge.ranking.decision import decide
from judge.ranking.saved import rerank, settings_of

__all__ = ["decide", "rerank", "settings_of"]
