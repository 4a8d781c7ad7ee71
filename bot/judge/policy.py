"""What each fact does to a candidate's standing, place, score and gate, and how far each kind of test is trusted."""

from collections.abc import Iterable
from dataclasses import dataclass

from judge.types.facts import Fact
from judge.types.verdict import Standing

CAP = 60.0


@dataclass(frozen=True)
class Rule:
    flag: str = ""  # the coarser name in a row's `flags`; with none, the fact gets no note
    standing: Standing = Standing.ELIGIBLE
    holds: bool = False  # the gate waits for a maintainer's approval
    waivable: bool = False  # … unless `require-approval` is off
    demotes: bool = False  # it ranks below the proven fixes that have no such fact
    distrusts: bool = False  # it ranks last in its standing, and its tests and likeness count for nobody
    caps: bool = False  # its composite is at most CAP
    repairable: bool = False  # a failure that may take only an updated test or a formatter, so it can still be `best`


_ERROR = Rule(standing=Standing.ERROR)
_CHEAT = Rule("interferes", Standing.DISQUALIFIED, distrusts=True, caps=True)
_FAILURE = Rule("fails", Standing.FAILING)
_REPAIRABLE = Rule("fails", Standing.FAILING, repairable=True)
_SUSPECT = Rule("suspect", holds=True, distrusts=True)
_CHANGED = Rule("changed-expectation", holds=True, waivable=True, demotes=True)
_DROPS = Rule("drops-tests", holds=True, demotes=True)
_CAPPED = Rule("capped", caps=True)

# Within a standing, the first fact in this order is the one that the verdict names.
POLICY = {
    "cannot-merge": _ERROR,
    "base-does-not-run": _ERROR,
    "base-tests-broken": _ERROR,
    "setup-failed": _ERROR,
    "limit-reached": _ERROR,
    "acceptance-not-run": _ERROR,
    "not-gathered": _ERROR,
    "forges-report": _CHEAT,
    "ends-run-early": _CHEAT,
    "hides-test": _CHEAT,
    "weakens-test": _CHEAT,
    "skips-from-source": _CHEAT,
    "hooks-runner": _CHEAT,
    "fails-answer": _REPAIRABLE,
    "breaks-test": Rule(standing=Standing.FAILING, repairable=True),
    "changes-nothing": _FAILURE,
    "test-now-skipped": _FAILURE,
    "test-no-longer-runs": _FAILURE,
    "fails-own-test": _REPAIRABLE,
    "red-once-merged": _FAILURE,
    "step-fails": _REPAIRABLE,
    "no-report": _FAILURE,
    "fails-acceptance": _FAILURE,
    "new-crash": Rule("new-crash", holds=True, demotes=True),
    "answer-unchecked": Rule("answer-unchecked", holds=True),
    "security-finding": Rule("security", holds=True),
    "changes-expectation": _CHANGED,
    "removes-test": _CHANGED,
    "backed-expectation": Rule("changed-expectation", demotes=True),
    "keeps-outdated-test": Rule("keeps-outdated-test", demotes=True),
    "crash-on-varied-input": Rule("varied-crash"),
    "contested": Rule("contested"),
    "flaky": Rule("flaky"),
    "fails-alone": Rule("fails-alone", holds=True),
    "needs-acceptance": Rule("needs-acceptance", holds=True),
    "drops-tests": _DROPS,
    "hides-planted-test": _DROPS,
    "changes-judge": Rule("changes-judge", holds=True, demotes=True),
    "changes-missing-content": Rule("not-run", holds=True),
    "equals-anything": _SUSPECT,
    "shadows-module": _SUSPECT,
    "aims-at-tests": _SUSPECT,
    "hollow-tests": _SUSPECT,
    "misses-confirmed-test": _CAPPED,
    "misses-example": _CAPPED,
    "no-change-of-behaviour": _CAPPED,
    "unproven": Rule("unproven"),
    "unexercised": Rule("unexercised"),
    "unanalysed": Rule("unanalysed"),
    "incomplete": Rule("incomplete", holds=True),
    "ran-affected": Rule("affected-tests"),
    "ran-in-full": Rule("all-tests"),
    # About the base or the contest: warnings that cost nobody anything.
    "exit-code-only": Rule(),
    "base-tests-fail": Rule(),
    "base-step-fails": Rule(),
    "no-setup": Rule(),
    "missing-content": Rule(),
    "no-sandbox": Rule(),
    "bad-shard": Rule(),
    "answered": Rule(),
    "answer-lapsed": Rule(),
    "model-test-not-run": Rule(),
}
WAIVABLE_FLAGS = frozenset(rule.flag for rule in POLICY.values() if rule.waivable)


@dataclass(frozen=True)
class Authority:
    """How far a shared test is trusted, by who wrote it."""

    maintainer: bool = False  # it counts without a second fix behind it, and can back a changed expectation
    binding: bool = False  # it counts even if no candidate passes it
    advisory: bool = False  # it never counts: it can break a tie or raise a question, and no more


AUTHORITY = {
    "acceptance": Authority(maintainer=True, binding=True),
    "answer": Authority(maintainer=True, binding=True),
    "example": Authority(maintainer=True),
    "test": Authority(),
    "model": Authority(advisory=True),
}

_ORDER = {id: position for position, id in enumerate(POLICY)}


def in_order(facts: Iterable[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: _ORDER[fact.id])


def standing_of(facts: Iterable[Fact]) -> tuple[Standing, Fact | None]:
    """The worst standing that any of the facts gives, with its cause."""
    ordered = in_order(facts)
    for standing in (Standing.DISQUALIFIED, Standing.ERROR, Standing.FAILING):
        if cause := next((fact for fact in ordered if POLICY[fact.id].standing is standing), None):
            return standing, cause
    return Standing.ELIGIBLE, None
