"""A stand-in for GitHub on loopback, backed by a real git repository and checked against GitHub's own schemas.

with StandIn(tmp_path / "github") as github:
    github.repo.commit({"app.py": "..."})
    github.issue(1, "A bug")
    github.pull(2, "fix", {"app.py": "..."}, body="Fixes #1")
    run_judge("issue", "octo/demo#1", env=github.environment())
"""

from tests.support.github.server import Fault, StandIn
from tests.support.github.world import ACTIONS_BOT

__all__ = ["ACTIONS_BOT", "Fault", "StandIn"]
