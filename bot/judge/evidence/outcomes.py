"""Small questions about runs that several collectors ask."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

from judge.analysis.logs import advice_for, cause_in
from judge.model.evidence import Conduct
from judge.model.runs import Case, Outcome, Run
from judge.model.verdict import Note
from judge.prose import code, listing

NOT_GATHERED = Conduct(errors=("Its evidence was not gathered. Run the judge again",))
# A failure for want of a name, as opposed to a failed assertion.
LACKS_NAME = re.compile(
    r"ImportError|ModuleNotFoundError|NameError|AttributeError|unexpected keyword|ReferenceError|Cannot find module"
    r"|is not a (function|constructor)|does not provide an export|undefined: |undefined \(type|unknown field"
)
_SETTING_FOR_LIMIT = {"time": "timeout", "memory": "max-memory", "processes": "max-processes", "disk": "max-disk"}


def passed(case: Case | None) -> bool:
    return case is not None and case.outcome is Outcome.PASSED


def failed(case: Case | None) -> bool:
    return case is not None and case.outcome in (Outcome.FAILED, Outcome.ERROR)


def family(case: Case) -> str:
    """The name that a test shares with its other parameters and subtests."""
    name = case.name.partition("/")[0] if re.match(r"(?:Test|Example|Fuzz)\w*/", case.name) else case.name
    return name.partition("[")[0].partition(" (")[0]


def test_names(cases: Iterable[Case], most: int = 2) -> str:
    return listing(list(dict.fromkeys(code(case.name or case.classname) for case in cases)), most)


def flaky(cases: Iterable[Case]) -> tuple[Note, ...]:
    names = test_names(cases)
    return (Note("flaky", f"Flaky, and counted against nobody: {names} both passed and failed."),) if names else ()


def breakdown(run: Run) -> str:
    """Why the run says nothing of the code, with the remedy; empty if it ran to its end."""
    if run.setup_failed and run.limit:
        setting = "setup-timeout" if run.limit == "time" else _SETTING_FOR_LIMIT.get(run.limit)
        return (
            f"The set-up reached the {run.limit} limit. Make it use less{f', or raise `{setting}`' if setting else ''}"
        )
    if run.setup_failed:
        cause = f": {code(line, 200)}" if (line := cause_in(run.log)) else ""
        advice = advice_for(run.log).rstrip(".") or "Fix the dependencies, or change `setup`"
        return f"The set-up failed with exit code {run.exit_code}{cause}. {advice}"
    if run.limit == "time":
        return f"The tests reached the time limit of {run.timeout:g} s. Look for a hang, or raise `timeout`"
    if run.limit:
        setting = _SETTING_FOR_LIMIT.get(run.limit)
        return (
            f"The tests reached the {run.limit} limit. Make them use less{f', or raise `{setting}`' if setting else ''}"
        )
    return ""


def records(run: Run, name: str) -> Iterator[dict[str, Any]]:
    """What a probe wrote. It shares a process with a candidate, so anything malformed is passed over."""
    for line in run.records.get(name, "").splitlines():
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict):
            yield record


def combined(parts: Iterable[Conduct]) -> Conduct:
    """Every field of a `Conduct` adds up."""
    totals = {entry.name: entry.default for entry in fields(Conduct)}
    for part in parts:
        totals = {name: total + getattr(part, name) for name, total in totals.items()}
    values: dict[str, Any] = {k: tuple(dict.fromkeys(v)) if isinstance(v, tuple) else v for k, v in totals.items()}
    return Conduct(**values)
