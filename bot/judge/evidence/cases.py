"""Small questions about runs that several collectors ask."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from judge.languages import family_of
from judge.logs import cause_in
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome, Run


def passed(case: Case | None) -> bool:
    return case is not None and case.outcome is Outcome.PASSED


def failed(case: Case | None) -> bool:
    return case is not None and case.outcome in (Outcome.FAILED, Outcome.ERROR)


def skipped(case: Case | None) -> bool:
    return case is not None and case.outcome is Outcome.SKIPPED


def family(case: Case) -> str:
    return family_of(case.name)


def about(id: str, tests: Iterable[Case]) -> list[Fact]:
    """The fact, if there is any test for it to be about."""
    return [Fact(id, found)] if (found := tuple(tests)) else []


def breakdown(run: Run) -> Fact | None:
    """Why the run says nothing of the code; None if it ran to its end."""
    if run.limit:
        values = {"limit": run.limit, "seconds": run.timeout, "in_setup": run.setup_failed}
        return Fact("limit-reached", values=values, log=run.log)
    if run.setup_failed:
        return Fact("setup-failed", values={"exit_code": run.exit_code, "cause": cause_in(run.log)}, log=run.log)
    return None


def records(run: Run, name: str) -> Iterator[dict[str, Any]]:
    """What a script of the judge's wrote. It shares a process with a candidate, so anything malformed is skipped."""
    for line in run.records.get(name, "").splitlines():
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict):
            yield record
