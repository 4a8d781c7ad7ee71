"""What a source hands to the engine, and what both say of a version of the code."""

import builtins
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from judge.answers import AS_WRITTEN, option_id
from judge.evidence.trials.versions import Version as Version
from judge.languages.watching import Sighting
from judge.types.runs import Overlay, Run, overlay_digest
from judge.types.trials import Behaviour, Trial

Verdicts = Callable[[Sequence[Trial]], Iterable[Trial]]  # a source's last word on its rows, once they have outcomes
_CHECKS = re.compile(r"assert\w*|expect|raises|parametrize|subTest|test|it|to[A-Z]\w*|(?:deep|strict)*[eE]qual")


@dataclass(frozen=True, kw_only=True)
class Work:
    """What to lay over a version, and to run there."""

    overlay: Overlay
    test_files: Sequence[str] = ()
    command: str = ""  # in place of the project's test runner
    tag: str = ""  # in the name of every result, so that they can be told from others of the same start
    traced: tuple[str, ...] = ()  # source files to watch, where not those that the version changes
    company: str = ""  # work with equal company may share a start


class Inputs(Protocol):
    """Some inputs that run together: `Statements` or `Tests`."""

    @property
    def about(self) -> str: ...

    @property
    def made_up(self) -> bool:
        """Nobody would run them by hand, so they need a sandbox and get no network."""

    @property
    def settled(self) -> Collection[Version]:
        """Where the results are known already, and a run can only add values."""

    @property
    def ids(self) -> tuple[str, ...]:
        """Of its rows."""

    def work(self, on: Version) -> Work | None: ...

    def sightings(self, on: Version, run: Run | None) -> dict[str, Sighting]:
        """By a trial's id."""

    def parts(self) -> Sequence["Inputs"]:
        """To try one by one where they give no result together."""

    def rows(self, outcomes: "Outcomes") -> Iterable[Trial]: ...

    def with_test(self, id: str, sighting: Sighting) -> Behaviour:
        """The behaviour, with a patch that adds a test which only that behaviour passes."""


@dataclass(frozen=True)
class Outcomes:
    seen: dict[Version, dict[str, Sighting]] = field(default_factory=dict)

    def filled(self, row: Trial) -> Trial:
        given = {on: each[row.id].behaviour for on, each in self.seen.items() if row.id in each}
        by_label = {on.label: behaviour for on, behaviour in given.items() if on}
        return replace(row, base=given.get(None), behaviours=dict(sorted(by_label.items())))


def company_of(support: Overlay, kind: str = "tests") -> str:
    """Tests can share a start if their helpers and fixtures are the same."""
    return kind and f"{kind} {overlay_digest(support)}"


def identified(question: str, behaviour: Behaviour, where: object = "") -> Behaviour:
    """With its option id. Exceptions are told apart by their type alone, not by their message."""
    if behaviour.kind == "passes":
        return replace(behaviour, id=AS_WRITTEN)
    what = {"value": behaviour.text, "raises": behaviour.text.partition(":")[0], "fails": ""}[behaviour.kind]
    return replace(behaviour, id=option_id(question, behaviour.kind, what, where))


def did_not_run(question: str, cause: str) -> Sighting:
    return Sighting(identified(question, Behaviour(kind="raises", text=cause or "It did not run", lacks_name=True)))


def calls_in(code: str) -> frozenset[str]:
    """The names of the functions and methods that it calls, without built-ins and assertions."""
    calls = re.findall(r"(?<!def )(\.?)\b([A-Za-z_]\w*)(?=\()", code)
    return frozenset(
        name for dot, name in calls if not (_CHECKS.fullmatch(name) or (not dot and hasattr(builtins, name)))
    )


def everyones(trial: Trial) -> list[Behaviour]:
    """The candidates' behaviours, then the base's."""
    return [each for each in (*trial.behaviours.values(), trial.base) if each]


def with_each(trial: Trial, change: Callable[[Behaviour], Behaviour | None]) -> Trial:
    """With every behaviour changed, or left out."""
    behaviours = {label: new for label, each in trial.behaviours.items() if (new := change(each))}
    return replace(trial, base=trial.base and change(trial.base), behaviours=behaviours)
