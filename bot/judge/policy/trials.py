"""Facts that are read from the table of trials."""

from judge.policy.phrases import expects, its_tests
from judge.policy.rules import CAP, CAPPED, FAILURE, REPAIRABLE, Catalogue, Rule
from judge.prose import code, name, names, place
from judge.types.facts import Fact


def test_name(test: str, kind: str, author: str, reader: str = "") -> str:
    """A shared test, by who wrote it. `reader` is the candidate that the sentence is about."""
    whose = "the base's" if not author else "its own" if author == reader else f"{name(author)}'s"
    whose = {"example": "the issue's example", "acceptance": "the acceptance test", "answer": "the answer about"}.get(
        kind, whose
    )
    return f"{whose} {code(test, 80)}"


def _shared(fact: Fact) -> str:
    return test_name(fact.values["test"], fact.values["kind"], fact.values["author"])


def raises(fact: Fact) -> str:
    where = f" at {place(fact.path, fact.line)}" if fact.path else ""
    return f"{code(fact.values['input'], 80)} raises {code(fact.values['error'].partition(':')[0], 60)}{where}"


def _answer(fact: Fact) -> str:
    by = f" by {code(fact.values['by'], 40)}" if fact.values["by"] else ""
    return f"answer {code(fact.values['option'])} to {code(fact.values['question'])}{by}"


FACTS: Catalogue = {
    "fails-answer": (REPAIRABLE, lambda f: f"Does not do what the answer about {code(f.values['input'], 80)} asks"),
    "fails-acceptance": (FAILURE, lambda f: f"Fails the acceptance test {its_tests(f)}"),
    "new-crash": (Rule("new-crash", holds=True, demotes=True), lambda f: f"A new crash: {raises(f)}"),
    "answer-unchecked": (
        Rule("answer-unchecked", holds=True),
        lambda f: f"Gave no clear result for {code(f.values['input'], 80)}, which has an answer",
    ),
    "backed-expectation": (
        Rule("changed-expectation", demotes=True),
        lambda f: f"Changes what {expects(f)}, as {_shared(f)} asks",
    ),
    "keeps-outdated-test": (
        Rule("keeps-outdated-test", demotes=True),
        lambda f: (
            f"Keeps the old behaviour in {code(f.values['test'], 80)}, unlike {names(f.values['rivals'])}; "
            "the issue seems to change it"
        ),
    ),
    "crash-on-varied-input": (
        Rule("varied-crash"),
        lambda f: f"{raises(f)}, unlike on the base. That input may be invalid",
    ),
    "contested": (
        Rule("contested"),
        lambda f: f"Contested: most proven fixes break {its_tests(f)} too, so it may need to change",
    ),
    "misses-confirmed-test": (
        CAPPED,
        lambda f: f"Capped at {CAP:g}: fails {_shared(f)}, unlike {names(f.values['rivals'])}",
    ),
    "misses-example": (CAPPED, lambda f: f"Capped at {CAP:g}: still fails {_shared(f)}, which a rival fixes"),
    "no-change-of-behaviour": (
        CAPPED,
        lambda f: f"Capped at {CAP:g}: shows no change of behaviour, while {names(f.values['rivals'])} prove a fix",
    ),
    "unproven": (Rule("unproven"), lambda _: "Unproven: nothing that fails on the base passes with it"),
    "no-sandbox": (
        Rule(),
        lambda _: "The candidates ran as plain processes, with no isolation. Install bubblewrap or Docker",
    ),
    "answered": (Rule(), lambda f: f"The {_answer(f)} counts as an acceptance test"),
    "answer-lapsed": (
        Rule(),
        lambda f: f"The {_answer(f)} is not applied: no candidate has the test that it was about",
    ),
    "model-test-not-run": (Rule(), lambda f: f"No test in the model's {code(f.path)} ran"),
}
