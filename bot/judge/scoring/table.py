"""What one row of the table says, whoever reads it."""

import re
from collections import defaultdict
from collections.abc import Mapping

from judge.types.trials import Behaviour, Trial

Split = frozenset[frozenset[str]]  # candidates, in sets that did the same
_OPAQUE = re.compile(r"<\w+>")  # an object of which only the type can be shown


def split_of(behaviours: Mapping[str, Behaviour]) -> Split:
    labels = defaultdict(set)
    for label, behaviour in behaviours.items():
        labels[behaviour.id].add(label)
    return frozenset(map(frozenset, labels.values()))


def is_handled(behaviour: Behaviour | None) -> bool:
    return behaviour is not None and behaviour.kind in ("passes", "value")


def is_crash(behaviour: Behaviour) -> bool:
    return behaviour.kind == "raises" and not (behaviour.on_purpose or behaviour.lacks_name or behaviour.as_wanted)


def problem_of(trial: Trial) -> str:
    """The error of an input that reaches the code of no version, such as one with a typo."""
    if trial.source not in ("example", "try"):
        return ""
    seen = [each for each in (*trial.behaviours.values(), trial.base) if each]

    def never_arrives(each: Behaviour) -> bool:
        return each.lacks_name or (trial.source == "try" and each.kind == "raises" and not each.place)

    return seen[0].text if seen and all(map(never_arrives, seen)) else ""


def comparable(trial: Trial) -> dict[str, Behaviour]:
    """By label, the behaviours that say something of a candidate's code, and not of the input's own faults."""
    if problem_of(trial):
        return {}
    if trial.private:
        return {label: each for label, each in trial.behaviours.items() if each.as_wanted}
    return {
        label: each
        for label, each in trial.behaviours.items()
        if label not in trial.excused and not (each.lacks_name and each.as_wanted is None)
    }


def new_crashes(trial: Trial) -> list[str]:
    """Who crashes where the base does not."""
    return [label for label, each in comparable(trial).items() if is_handled(trial.base) and is_crash(each)]


def changers(trial: Trial) -> list[str]:
    """Who does something else than the base. One error in place of another is no change of behaviour."""
    base = trial.base
    if base is None:
        return []
    return [
        label
        for label, each in comparable(trial).items()
        if each.id != base.id and not each.kind == base.kind == "raises"
    ]


def is_hint(trial: Trial) -> bool:
    """An example that has an outcome, while the issue does not say which is right."""
    if trial.source != "example":
        return False
    own = comparable(trial).values()
    has_outcome = any(each.text and not _OPAQUE.fullmatch(each.text) for each in own) or bool(changers(trial))
    return has_outcome and all(each.as_wanted is None for each in own)


def plain(behaviour: Behaviour, trial: Trial) -> str:
    """A behaviour as text with no markup."""
    if behaviour.kind == "passes":
        return trial.wanted or "passes"
    if behaviour.kind == "value":
        return behaviour.text
    return f"raises {behaviour.text}" if behaviour.kind == "raises" else f"fails: {behaviour.text}".removesuffix(": ")
