"""What the languages' scripts have in common."""

from dataclasses import dataclass
from itertools import chain

from judge.evidence.context import Context
from judge.evidence.related import related_tests


@dataclass(frozen=True)
class Step:
    code: str  # as it is shown; for an assertion about one value, the expression that gives it
    run: str = ""  # what runs in its place
    check: str = ""  # that assertion, about `judge_value`
    wanted: str = ""  # what it wants of the value
    asserts: bool = False  # it states a result
    same_type: bool = True  # for a varied one: the new literal has the type of the old


def nearest_file(context: Context, suffixes: tuple[str, ...]) -> str:
    """A test file that loads the changed code, or else any that runs. Empty if there is none."""
    related = sorted(path for each in context.everyone for path in related_tests(context.baseline, each))
    paths = (path for path in chain(related, context.base.test_paths) if path.endswith(suffixes))
    return next((path for path in paths if context.baseline.passing_in(context.base, path)), "")
