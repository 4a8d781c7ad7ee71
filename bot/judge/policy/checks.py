"""Facts from the project's own checks on GitHub. Each has their names in `checks`, and their pages in `urls`."""

from judge.policy.phrases import quoted
from judge.policy.rules import REPAIRABLE, Catalogue, Rule
from judge.types.facts import Fact


def _checks(fact: Fact) -> str:
    names = fact.values["checks"]
    return f"the project's {'checks' if len(set(names)) > 1 else 'check'} {quoted(names)}"


FACTS: Catalogue = {
    "check-fails": (REPAIRABLE, lambda f: f"Fails {_checks(f)}, which the base passes"),
    "check-fails-unmatched": (
        Rule("check-fails", holds=True, waivable=True),
        lambda f: f"Fails {_checks(f)}, for which the base has no result",
    ),
    "check-unfinished": (
        Rule("check-unfinished"),
        lambda f: f"Was judged before {_checks(f)} had finished or been approved",
    ),
}
