"""An optional model that compares candidates. Nothing it says reaches a standing or the gate."""

from judge.llm.client import ModelClient, open_client
from judge.llm.review import consult

__all__ = ["ModelClient", "consult", "open_client"]
