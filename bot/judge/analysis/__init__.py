"""Reading changes and test reports, without running anything."""

from judge.analysis.changes import analyse

__all__ = ["analyse"]
