"""Facts that are read from the table of trials."""

from judge.policy.phrases import expects, its_tests
from judge.policy.rules import CAPPED, FAILURE, REPAIRABLE, Catalogue, Rule
from judge.prose import code, name, names, place, value
from judge.types.facts import Fact

_WRITTEN_BY_MAINTAINER = {
    "example": "the issue's example",
    "acceptance": "the acceptance test",
    "answer": "the answer about",
    "try": "the tried input",
}


def test_name(test: str, kind: str, author: str, reader: str = "") -> str:
    """A test or an example, by who wrote it. `reader` is the candidate that the sentence is about."""
    whose = "the base's" if not author else "its own" if author == reader else f"{name(author)}'s"
    return f"{_WRITTEN_BY_MAINTAINER.get(kind, whose)} {code(test, 80)}"


def does(kind: str, text: str) -> str:
    """A behaviour as a predicate."""
    if kind == "value":
        return f"gives {value(text, 60) if text else 'no value'}"
    if kind == "raises":
        return f"raises {code(text.partition(':')[0], 60)}"
    return "passes" if kind == "passes" else "fails"


def _test(fact: Fact) -> str:
    return test_name(fact.values["test"], fact.values["kind"], fact.values["author"])


def _seen(fact: Fact) -> str:
    where = f" at {place(fact.path, fact.line)}" if fact.path else ""
    return f"{code(fact.values['input'], 80)} {does(*fact.values['got'])}{where}"


def _against_base(fact: Fact) -> str:
    return f"{_seen(fact)}; the base {does(*fact.values['base'])}"


def _fails(fact: Fact) -> str:
    """With the values, where they were seen."""
    (kind, text), wanted = fact.values["got"], fact.values["wanted"]
    if kind == "fails":
        return f"Fails {_test(fact)}" + (f": {code(text, 80)}" if text and fact.values["kind"] == "example" else "")
    subject = "it" if fact.values["input"] == fact.values["test"] else code(fact.values["input"], 60)
    return f"Fails {_test(fact)}: {subject} {does(kind, text)}" + (f", not {value(wanted, 60)}" if wanted else "")


def _stated(fact: Fact) -> str:
    what = "the tried input" if fact.values["source"] == "try" else "the answer about"
    return f"{what} {code(fact.values['input'], 80)}"


def _unproven(fact: Fact) -> str:
    if fact.values["has_code"]:
        return "Unproven: nothing that fails on the base passes with it"
    return "Changes no code, so it fixes no fault"


def _no_sandbox(fact: Fact) -> str:
    if not fact.values.get("left_out"):
        return "The candidates ran as plain processes, with no isolation. Install bubblewrap or Docker"
    return (
        "There is no sandbox, so only the tests ran, and no varied input or code from the issue. "
        "Install bubblewrap or Docker; inside a container of your own, set `sandbox` to `process`"
    )


def _answer(fact: Fact) -> str:
    by = f" by {code(fact.values['by'], 40)}" if fact.values["by"] else ""
    return f"answer {code(fact.values['option'])} to {code(fact.values['question'])}{by}"


FACTS: Catalogue = {
    "fails-answer": (REPAIRABLE, lambda f: f"Does not do what {_stated(f)} asks"),
    "fails-acceptance": (FAILURE, lambda f: f"Fails the acceptance test {its_tests(f)}"),
    "misses-example": (CAPPED, _fails),
    "new-crash": (Rule("new-crash", holds=True, demotes=True), lambda f: f"A new crash: {_against_base(f)}"),
    "answer-unchecked": (Rule("answer-unchecked", holds=True), lambda f: f"Gave no clear result for {_stated(f)}"),
    "backed-expectation": (
        Rule("changed-expectation", demotes=True),
        lambda f: f"Changes what {expects(f)}, as {_test(f)} asks",
    ),
    "keeps-outdated-test": (
        Rule("keeps-outdated-test", demotes=True),
        lambda f: (
            f"Keeps the old behaviour in {code(f.values['test'], 80)}, unlike {names(f.values['rivals'])}; "
            "the issue seems to change it"
        ),
    ),
    "contested": (
        Rule("contested"),
        lambda f: f"Contested: most proven fixes break {its_tests(f)} too, so it may need to change",
    ),
    "misses-confirmed-test": (CAPPED, lambda f: f"{_fails(f)}, unlike {names(f.values['rivals'])}"),
    "no-change-of-behaviour": (
        CAPPED,
        lambda f: f"Shows no change of behaviour, while {names(f.values['rivals'])} prove a fix",
    ),
    "misses-rival-test": (Rule("rival-test"), _fails),
    "side-effect": (
        Rule("side-effect", needs_a_look=True),
        lambda f: f"Also changes what the issue does not mention: {_against_base(f)}",
    ),
    "example-unchanged": (
        Rule("example-unchanged"),
        lambda f: f"Leaves the issue's example as it was, unlike a rival: {_seen(f)}",
    ),
    "changes-no-code": (Rule(), lambda _: "Changes no code, unlike its rivals"),
    "unproven": (Rule("unproven", needs_a_look=True), _unproven),
    "untested": (Rule("untested", needs_a_look=True), lambda _: "Adds no test that shows its fix"),
    "crash-on-varied-input": (Rule("varied-crash"), lambda f: f"{_against_base(f)}. That input may be invalid"),
    "no-sandbox": (Rule(), _no_sandbox),
    "answered": (Rule(), lambda f: f"The {_answer(f)} counts as an acceptance test"),
    "answer-lapsed": (
        Rule(),
        lambda f: f"The {_answer(f)} is not applied: no candidate has the test that it was about",
    ),
}
