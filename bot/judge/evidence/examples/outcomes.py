"""Whether each version does with an example what the issue wants. No version's verdict depends on a rival's."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from judge.evidence.base_files import literals_in
from judge.evidence.candidate_files import words_in
from judge.evidence.examples.claims import Mood, mood_of
from judge.evidence.examples.extract import Example
from judge.evidence.examples.values import (
    RAISES,
    are_comparable,
    compact,
    error_of,
    has_type_of,
    is_exactly,
    is_literal,
    is_roughly,
)
from judge.evidence.examples.wanted import asked_results, mood_at, stated_results
from judge.evidence.trials.inputs import everyones, with_each
from judge.types.trials import Behaviour, Trial

# The example needs something that the sandbox lacks: a package, settings, a database, a file or the network.
_LACKS_SOMETHING = re.compile(
    r"(?:ModuleNotFound|Operational|Programming|FileNotFound|Permission|Connection\w*|URL|OS|EOF|Timeout)Error"
    r"|TooSlow|ImproperlyConfigured|AppRegistryNotReady|DoesNotExist|gaierror|Error: E[A-Z]{4,}"
)
_FAILED_CHECKS = ("AssertionError", "Failed")
_MENTION = re.compile(r"[\w.]+\(\)")  # a function's name, as prose has it
_CHANGES_AN_OBJECT = re.compile(r"(\w+)(?:[.\[]| *=[^=])")


def judged(rows: Mapping[Example, Trial], issue: str) -> Iterator[Trial]:
    """The rows that have an outcome, each with the result that the issue states for it."""
    found = list(_each_judged(rows, issue))
    # An issue often shows a call twice: with what it gives, and with what it should.
    stated = [_outcomes(row) for row in found if row.wanted]
    return (row for row in found if row.wanted or _outcomes(row) not in stated)


def _outcomes(row: Trial) -> list[str]:
    return [row.input, *(each.text for each in everyones(row))]


def _each_judged(rows: Mapping[Example, Trial], issue: str) -> Iterator[Trial]:
    rows = {example: _with_causes(row, issue) for example, row in rows.items()}
    assertions = [row for row in rows.values() if any(each.as_wanted is not None for each in everyones(row))]
    has_failing_assertion = any(row.base and not row.base.as_wanted for row in assertions)
    bases = {example: row.base for example, row in rows.items() if row.base and row not in assertions}
    asked, stated = asked_results(bases, issue), stated_results(bases, issue)
    for example, row in rows.items():
        if row in assertions:
            # One that the base passes may describe the fault, unless another does that.
            describes_fault = mood_of(example.remark) is Mood.SEEN or not has_failing_assertion
            row = _as_hint(row) if row.base and row.base.as_wanted and describes_fault else row
        elif row.base and example in stated and _can_bind(stated[example], row.base, issue):
            row = with_each(replace(row, wanted=stated[example]), partial(_against, stated[example], row.base))
        elif row.base and _is_reported(row, row.base, issue) and not _is_meant(row.base, example, asked, issue):
            row = with_each(row, partial(_against_error, row.base))
        elif _MENTION.fullmatch(row.input) and row.base and error_of(row.base) and not row.base.place:
            continue
        if any(each.text or each.as_wanted is not None for each in everyones(row)):
            values = {example.shown, row.wanted}
            row = _unless_unprepared(row, example, rows)
            yield replace(row, literals=literals_in([row.input, *values]) | values)


def _as_hint(row: Trial) -> Trial:
    return with_each(replace(row, wanted=""), lambda each: replace(each, as_wanted=None))


def _with_causes(row: Trial, issue: str) -> Trial:
    """Marks an error of the base's as the example's own, if the sandbox causes it or the project is never reached."""
    base = row.base
    if base is None or not error_of(base) or _is_reported(row, base, issue):
        return row
    if _LACKS_SOMETHING.match(base.text):
        return with_each(row, lambda each: _unrunnable(each) if error_of(each) == error_of(base) else each)
    if not base.place:
        return with_each(row, lambda each: replace(each, lacks_name=True) if each.text == base.text else each)
    return row


def _unrunnable(behaviour: Behaviour) -> Behaviour:
    return replace(behaviour, as_wanted=None, lacks_name=True)


def _can_bind(value: str, base: Behaviour, issue: str) -> bool:
    """A value in another notation binds only where the issue shows the base's in that notation too."""
    if value.startswith(RAISES):
        return True
    if error_of(base) or not base.text:
        return is_literal(value)
    return compact(base.text) in compact(issue) or (is_literal(base.text) and is_literal(value))


def _against(value: str, base: Behaviour, own: Behaviour) -> Behaviour:
    return replace(own, as_wanted=_gives(value, base, own))


def _gives(value: str, base: Behaviour, own: Behaviour) -> bool | None:
    if is_exactly(own, value):
        return True
    if own.lacks_name and _LACKS_SOMETHING.match(own.text) and base.lacks_name:
        return None
    if not own.text and (not base.text or error_of(base)) and not value.startswith(RAISES):
        return None  # a statement has no value: the issue may mean that of a variable
    if own.text == base.text or not own.text:
        return False
    if value.startswith(RAISES):
        return None if own.on_purpose else False  # it may be a subclass
    if is_roughly(own, value):
        # Where the base gives the very type that is written, the notation is exact: `()` is not `[]`.
        return has_type_of(own, value) or not has_type_of(base, value)
    return False if error_of(own) or are_comparable(own.text, value) else None


def _is_reported(row: Trial, base: Behaviour, issue: str) -> bool:
    """The base raises the very error that the issue names, and not one of the same type for another reason."""
    error, message = error_of(base), words_in(base.text.partition(":")[2])
    if error in _FAILED_CHECKS and _checks(row, issue):
        return True
    if not error or error in ("ModuleNotFoundError", "TooSlow") or error not in words_in(issue):
        return False
    quoted = [words for text in re.findall(rf"\b{re.escape(error)}: ([^`\n]+)", issue) if (words := words_in(text))]
    if not quoted or not message:
        is_missing = base.lacks_name and error in ("AttributeError", "ImportError")
        return bool(base.place) or error in _FAILED_CHECKS or is_missing
    is_the_examples_own = not base.place and error in ("NameError", "ReferenceError")
    return not is_the_examples_own and any(_are_alike(words, message) for words in quoted)


def _checks(row: Trial, issue: str) -> bool:
    """It asserts, or calls a function of the issue's. The project's own code may assert too."""
    calls_its_own = any(re.search(rf"\b(?:def|function) {name}\b", issue) for name in row.calls)
    return calls_its_own or bool(re.search(r"assert|raises|expect", row.input, re.IGNORECASE))


def _are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    return 3 * len(one & other) >= 2 * min(len(one), len(other))


def _is_meant(base: Behaviour, example: Example, asked: Mapping[Example, str], issue: str) -> bool:
    """The issue shows this error as the right outcome."""
    is_asked = is_exactly(base, asked.get(example, ""))
    return is_asked or (mood_at(example, issue) is Mood.FINE and base.on_purpose and bool(base.place))


def _against_error(base: Behaviour, own: Behaviour) -> Behaviour:
    """To refuse the input with a clearer error may be the fix."""
    is_refused = bool(own.on_purpose and own.place) and own.text != base.text
    return replace(own, as_wanted=None if is_refused else not error_of(own), lacks_name=False)


def _unless_unprepared(row: Trial, example: Example, rows: Mapping[Example, Trial]) -> Trial:
    """A miss says nothing where an earlier statement that sets up its object cannot run."""
    earlier = [
        other
        for each, other in rows.items()
        if each.line < example.line and not each.shown and other.base and other.base.lacks_name
        if (found := _CHANGES_AN_OBJECT.match(each.code)) and found[1] in words_in(example.code)
    ]
    unprepared = {label for other in earlier for label, each in other.behaviours.items() if each.lacks_name}
    behaviours = {
        label: replace(each, as_wanted=None) if label in unprepared and not each.as_wanted else each
        for label, each in row.behaviours.items()
    }
    return replace(row, behaviours=behaviours)
