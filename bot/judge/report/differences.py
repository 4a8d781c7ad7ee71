"""Differences in words: the table of inputs, and the questions."""

from collections import Counter
from collections.abc import Iterator, Sequence

from judge.answers import AS_WRITTEN, EITHER, NONE
from judge.prose import code, name
from judge.scoring.answers import answers_in, is_about
from judge.scoring.old_tests import outdated_tests
from judge.scoring.results import Results
from judge.types.differences import Behaviour, Difference, split_of
from judge.types.verdict import InputRow, Option, Question

_MOST_ROWS, _ROWS_A_SPLIT = 12, 2
_ORDER = ("example", "base-test", "test", "model", "varied", "script")
_CELL, _LONGEST_PATH = 60, 30  # characters


def _is_elsewhere(behaviour: Behaviour, difference: Difference) -> bool:
    return behaviour.kind in ("value", "fails") and behaviour.subject not in ("", difference.input)


def outcome(behaviour: Behaviour, difference: Difference, limit: int = _CELL) -> str:
    """What it did. Where that was at another assertion than the one that is shown, that one is named too."""
    if behaviour.kind == "passes":
        return code(difference.expected, limit) if difference.expected else "passes"
    elsewhere = _is_elsewhere(behaviour, difference)
    if behaviour.kind == "value":
        gives = code(behaviour.text or "nothing", limit)
        return f"elsewhere in the test, {code(behaviour.subject, limit)} gives {gives}" if elsewhere else gives
    if behaviour.kind == "raises":
        is_new = difference.on_base is None or difference.on_base.kind != "raises"
        where = f" at {code(behaviour.place)}" if behaviour.place and is_new else ""
        return f"raises {code(behaviour.text if limit > _CELL else behaviour.text.partition(':')[0], limit)}{where}"
    message = behaviour.text.removeprefix("AssertionError").removeprefix("Failed").removeprefix(": ")
    message = message.partition("\n")[0]
    return (
        f"fails {code(behaviour.subject, limit)}"
        if elsewhere
        else f"fails: {code(message, limit)}"
        if message
        else "fails"
    )


def origin(difference: Difference) -> str:
    line = min((each.line for each in difference.behaviours.values() if each.line), default=0)
    test = code(difference.test, _CELL) if difference.input else "a test"
    # A path cannot wrap, so a long one pushes the values off the screen.
    path = difference.path if len(difference.path) <= _LONGEST_PATH else difference.path.rpartition("/")[2]
    return {
        "example": "from the issue",
        "base-test": f"in {test}" + (f" at {code(f'{path}:{line}')}" if line else " of the base"),
        "test": f"from {name(difference.author)}'s {test if difference.input else 'tests'}",
        "model": "from the model's test",
        "script": f"a script in {name(difference.author)}",
        "varied": "found by the judge",
    }[difference.source]


def subject(difference: Difference, limit: int = 100) -> str:
    return code(difference.input or difference.test, limit)


def seems_outdated(difference: Difference, results: Results) -> bool:
    """A test of the base that the issue seems to change, while no answer says so."""
    return difference.case in outdated_tests(results) and difference.id not in answers_in(results.evidence)


def _on_base(difference: Difference) -> str:
    """Empty where the base stopped at another assertion, which says nothing of this input."""
    base = difference.on_base
    return outcome(base, difference) if base and not _is_elsewhere(base, difference) else ""


def wanted(difference: Difference, results: Results) -> tuple[str, list[str]]:
    """What it should give, as far as anyone has said, and who gives that."""
    answer, behaviours = answers_in(results.evidence).get(difference.id), difference.behaviours
    if answer and answer.option in (EITHER, NONE):
        return f"{answer.option} (answered)", list(behaviours) if answer.option == EITHER else []
    if answer:
        chosen = [each for each in (*behaviours.values(), difference.on_base) if each and each.id == answer.option]
        text = outcome(chosen[0], difference) if chosen else code(difference.expected or answer.option)
        return f"{text} (answered)", [label for label, each in behaviours.items() if each.id == answer.option]
    if difference.source == "example" and difference.expected:
        test = next((t for t in results.tests if is_about(t.test, difference)), None)
        return code(difference.expected, _CELL), [label for label in behaviours if test and label in test.passers]
    if difference.source in ("base-test", "test", "model"):
        text = code(difference.expected, _CELL) if difference.expected else "passes"
        return text, [label for label, each in behaviours.items() if each.id == AS_WRITTEN]
    return "", []


def input_rows(results: Results, asked: Sequence[Difference]) -> Iterator[InputRow]:
    """Those that are asked or answered first, then a few of each way of splitting the candidates."""
    first = {each.id for each in asked} | answers_in(results.evidence).keys()
    ordered = sorted(results.differences, key=lambda d: (d.id not in first, _ORDER.index(d.source), len(d.input), d.id))
    splits: Counter[object] = Counter()
    shown: set[str] = set()
    for each in ordered:
        split = split_of(each.behaviours)
        if splits[split] < _ROWS_A_SPLIT and len(shown) < _MOST_ROWS and subject(each) not in shown:
            splits[split] += 1
            shown.add(subject(each))
            text, labels = wanted(each, results)
            if seems_outdated(each, results):
                text, labels = "a change, it seems", []
            yield InputRow(
                input=subject(each),
                source=each.source,
                origin=origin(each),
                wanted=text,
                on_base=_on_base(each) or ("fails the test" if each.on_base else ""),
                outcomes={label: outcome(behaviour, each) for label, behaviour in each.behaviours.items()},
                as_wanted=tuple(labels),
            )


def _text(difference: Difference) -> str:
    what = subject(difference, 160)
    asserts = not difference.expected and difference.source in ("base-test", "test", "model")
    if difference.source == "base-test":
        now = f" It expects {code(difference.expected, 100)} from {what}." if difference.expected else ""
        now = now or (f" It checks {what}." if difference.input else "")
        return f"Should {code(difference.test, 80)} change?{now}"
    question = f"Should {what} pass?" if asserts else f"What should {what} give?"
    told = _on_base(difference)
    on_base = f" On the base: {told}." if told else ""
    return f"{question} The input {'was' if difference.source == 'varied' else 'is'} {origin(difference)}.{on_base}"


def question(difference: Difference) -> Question:
    behaviours, base = difference.behaviours, difference.on_base
    options = {each.id: each for _, each in sorted(behaviours.items(), reverse=True)}
    if base and (difference.source == "base-test" or difference.new_crashes):
        options.setdefault(base.id, base)

    def worded(each: Behaviour) -> str:
        if each.kind == "passes" and difference.source == "base-test":
            return "No, the old test stands"
        text = outcome(each, difference, 120)
        if difference.source != "base-test":
            return text
        return f"Yes, it is right that it {text}" if text.startswith(("fails", "raises")) else f"Yes: {text}"

    givers = {id: tuple(label for label in behaviours if behaviours[label].id == id) for id in options}
    return Question(
        id=difference.id,
        text=_text(difference),
        options=tuple(
            Option(id=id, outcome=worded(each), candidates=givers[id], patch=each.patch, tests=each.tests)
            for id, each in sorted(
                options.items(), key=lambda item: (item[0] != AS_WRITTEN, -len(givers[item[0]]), item[0])
            )
        ),
    )
