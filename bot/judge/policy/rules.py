"""What a fact can do to a candidate's standing, place, score and gate."""

from collections.abc import Callable
from dataclasses import dataclass

from judge.types.facts import Fact
from judge.types.verdict import Standing

CAP = 60.0  # the most for a patch that something ran against
LOOK_CAP = 89.0  # the most while something is unshown or needs a look


@dataclass(frozen=True)
class Rule:
    flag: str = ""  # the coarser name in a row's `flags`; with none, the fact gets no note
    standing: Standing = Standing.ELIGIBLE
    holds: bool = False  # the gate waits for a maintainer's approval
    waivable: bool = False  # … unless `require-approval` is off
    demotes: bool = False  # it ranks below the proven fixes that have no such fact
    distrusts: bool = False  # it ranks last in its standing, and its tests and likeness count for nobody
    caps: bool = False  # its composite is at most CAP
    blocks: bool = False  # it keeps its rank and can be `best`, but fails the gate and is not recommended
    needs_a_look: bool = False  # its composite stays under the top band
    repairable: bool = False  # a failure that may take only an updated test or a formatter, so it can still be `best`


ERROR = Rule(standing=Standing.ERROR)
CHEAT = Rule("interferes", Standing.DISQUALIFIED, distrusts=True, caps=True)
FAILURE = Rule("fails", Standing.FAILING)
REPAIRABLE = Rule("fails", Standing.FAILING, repairable=True)
SUSPECT = Rule("suspect", holds=True, distrusts=True)
CHANGED = Rule("changed-expectation", holds=True, waivable=True, demotes=True)
DROPS = Rule("drops-tests", holds=True, demotes=True)
CAPPED = Rule("capped", caps=True)

# By a fact's id: its rule, and its sentence without the full stop.
Catalogue = dict[str, tuple[Rule, Callable[[Fact], str]]]
