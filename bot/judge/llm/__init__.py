"""An optional model that writes inputs and compares candidates. Nothing it says reaches a score or the gate."""

from judge.llm.client import ModelClient, open_client
from judge.llm.review import consult

__all__ = ["ModelClient", "consult", "open_client"]
