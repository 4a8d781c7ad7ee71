"""Rows of the table in words: the inputs that the verdict shows, and its questions."""

from judge.answers import EITHER, NONE
from judge.prose import code, name, value
from judge.scoring.options import offered
from judge.scoring.questions import Asked
from judge.scoring.results import Results
from judge.scoring.shown import seems_outdated, shows_fix
from judge.scoring.table import comparable, problem_of
from judge.types.trials import Behaviour, Trial
from judge.types.verdict import InputRow, Option, Question

_CELL, _LONGEST_PATH = 60, 30  # characters
_ORIGINS = {
    "example": "from the issue",
    "acceptance": "from the acceptance tests",
    "try": "tried by a maintainer",
    "model": "from the model",
}


def is_elsewhere(behaviour: Behaviour, trial: Trial) -> bool:
    """It stopped at another assertion of the test than the one that is shown."""
    return behaviour.kind in ("value", "fails") and behaviour.subject not in ("", trial.input)


def message_of(failure: Behaviour) -> str:
    """What the runner said of a failed assertion."""
    return failure.text.removeprefix("AssertionError").removeprefix("Failed").removeprefix(": ").partition("\n")[0]


def _no_value(trial: Trial) -> str:
    """Beside an exception, what matters is that there was none."""
    others_raise = any(each.kind == "raises" for each in trial.behaviours.values())
    return "no error" if others_raise and not trial.wanted else "no value"


def outcome(behaviour: Behaviour, trial: Trial, limit: int = _CELL) -> str:
    """What it did. Where that was at another assertion than the one that is shown, that one is named too."""
    if behaviour.kind == "passes":
        return value(trial.wanted, limit) if trial.wanted else "passes"
    if behaviour.kind == "raises":
        is_new = trial.base is None or trial.base.kind != "raises"
        where = f" at {code(behaviour.place)}" if behaviour.place and is_new else ""
        return f"raises {code(behaviour.text if limit > _CELL else behaviour.text.partition(':')[0], limit)}{where}"
    if behaviour.kind == "value":
        gives = value(behaviour.text, limit) if behaviour.text else _no_value(trial)
        elsewhere = f"elsewhere in the test, {code(behaviour.subject, limit)} gives "
        return elsewhere + gives if is_elsewhere(behaviour, trial) else gives
    if is_elsewhere(behaviour, trial):
        return f"fails {code(behaviour.subject, limit)}"
    return f"fails: {code(message_of(behaviour), limit)}" if message_of(behaviour) else "fails"


def origin(trial: Trial) -> str:
    test = code(trial.name, _CELL) if trial.input else ""
    if trial.source == "test" and trial.authors:
        return f"from {name(min(trial.authors))}'s {test or 'tests'}"
    if trial.source != "base-test":
        return _ORIGINS.get(trial.source, "found by the judge")
    line = min((each.line for each in trial.behaviours.values() if each.line), default=0)
    # A path cannot wrap, so a long one pushes the values off the screen.
    path = trial.path if len(trial.path) <= _LONGEST_PATH else trial.path.rpartition("/")[2]
    return f"in {test or 'a test'}" + (f" at {code(f'{path}:{line}')}" if line else " of the base")


def subject(trial: Trial, limit: int = 100) -> str:
    return code(trial.input or trial.name, limit)


def _on_base(trial: Trial) -> str:
    """Empty where the base stopped at another assertion, which says nothing of this input."""
    return outcome(trial.base, trial) if trial.base and not is_elsewhere(trial.base, trial) else ""


def wanted(trial: Trial, results: Results) -> str:
    """What it should give, as far as anyone has said."""
    if answer := results.answers.get(trial.id):
        if answer.option in (EITHER, NONE):
            return f"{answer.option} (answered)"
        chosen = next((each for each in (*trial.behaviours.values(), trial.base) if each and each.as_wanted), None)
        return f"{outcome(chosen, trial) if chosen else value(trial.wanted or answer.option)} (answered)"
    if trial.wanted:
        return value(trial.wanted, _CELL)
    if all(each.as_wanted is None for each in trial.behaviours.values()):
        return ""
    return "no error" if trial.source == "example" else "passes"


def input_row(trial: Trial, results: Results) -> InputRow:
    own, problem, is_outdated = comparable(trial), problem_of(trial), seems_outdated(trial, results)
    return InputRow(
        input=subject(trial),
        source=trial.source,
        origin=origin(trial),
        wanted="a change, it seems" if is_outdated else wanted(trial, results),
        on_base=_on_base(trial) or ("fails the test" if trial.base else ""),
        outcomes={label: outcome(each, trial) for label, each in own.items()},
        as_wanted=() if is_outdated else tuple(label for label, each in own.items() if each.as_wanted),
        shows="fix" if shows_fix(trial) else "difference",
        problem=code(problem, 160) if problem else "",
    )


def _text(trial: Trial) -> str:
    what = subject(trial, 160)
    if trial.source == "base-test":
        checks = f"expects {value(trial.wanted, 100)} from" if trial.wanted else "checks"
        return f"Should {code(trial.name, 80)} change?" + (f" It {checks} {what}." if trial.input else "")
    has_values = bool(trial.wanted) or all(each.kind in ("value", "raises") for each in comparable(trial).values())
    if trial.source == "test" and trial.authors and not has_values:
        return f"Should {name(min(trial.authors))}'s test {code(trial.name, 80)} pass?"
    question = f"What should {what} give?" if has_values else f"Should {what} pass?"
    on_base = f" On the base: {_on_base(trial)}." if _on_base(trial) else ""
    was = "was" if trial.source in ("varied", "try") else "is"
    return f"{question} The input {was} {origin(trial)}.{on_base}"


def _option(behaviour: Behaviour, asked: Asked) -> Option:
    trial = asked.trial
    givers = tuple(label for label, each in sorted(asked.behaviours.items()) if each.id == behaviour.id)
    text = outcome(behaviour, trial, 120)
    if trial.source == "base-test" and behaviour.kind == "passes":
        text = "No, the old test stands"
    elif trial.source == "base-test":
        text = f"Yes, it is right that it {text}" if text.startswith(("fails", "raises")) else f"Yes: {text}"
    elif not givers and trial.base and trial.base.id == behaviour.id:
        text += ", as on the base"
    return Option(id=behaviour.id, outcome=text, candidates=givers, patch=behaviour.patch, tests=behaviour.tests)


def question(asked: Asked, results: Results) -> Question:
    options = offered(asked.trial, results.evidence, asked.chances)
    return Question(
        id=asked.trial.id,
        text=_text(asked.trial),
        options=tuple(_option(each, asked) for each in options),
        test=asked.trial.code if asked.trial.source in ("test", "base-test") else "",
    )
