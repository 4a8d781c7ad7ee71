"""Runs rival patches for one issue and says which to merge, and why."""

from judge.version import __version__ as __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from judge.compat import (
        Candidate,
        Dimension,
        DimensionScore,
        Evaluation,
        Problem,
        Rubric,
        Verdict,
        evaluate_candidate,
        rank,
    )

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


def __getattr__(name: str) -> object:
    """The names load on first use, so that `import judge` stays instant."""
    if name not in __all__:
        raise AttributeError(f"module 'judge' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("judge.compat"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
