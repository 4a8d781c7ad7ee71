"""Facts from the project's own tests and checks, as the judge ran them."""

from judge.policy.phrases import cause_of, expects, its_tests
from judge.policy.rules import CHANGED, FAILURE, REPAIRABLE, Catalogue, Rule
from judge.policy.suite_size import ran_affected, ran_in_full
from judge.prose import code, count
from judge.types.facts import Fact
from judge.types.verdict import Standing


def _message(fact: Fact) -> str:
    message = fact.tests[0].message.removeprefix("AssertionError: ")
    return f": {code(message, 100)}" if message and not fact.tests[1:] else ""


def _step(fact: Fact) -> str:
    return code(fact.values["step"], 60) if fact.values["step"] else "the test command"


def _step_fails(fact: Fact) -> str:
    how = f"exits with {fact.values['exit_code']}" if fact.values["is_runner"] else "fails"
    return f"{'Tests pass; ' * fact.values['tests_pass']}{_step(fact)} {how}{cause_of(fact)}"


def _base_tests_fail(fact: Fact) -> str:
    verbs = "fail on the base and count" if fact.tests[1:] else "fails on the base and counts"
    cause = cause_of(fact, ". Commonest cause: {}")
    return f"{count(len(fact.tests), 'test')} already {verbs} against nobody: {its_tests(fact, 3)}{cause}"


FACTS: Catalogue = {
    "breaks-test": (Rule(standing=Standing.FAILING, repairable=True), lambda f: f"Breaks {its_tests(f)}{_message(f)}"),
    "test-now-skipped": (FAILURE, lambda f: f"{its_tests(f)} passed on the base and is now skipped"),
    "test-no-longer-runs": (FAILURE, lambda f: f"{its_tests(f)} no longer ran{cause_of(f)}"),
    "fails-own-test": (REPAIRABLE, lambda f: f"Fails its own {its_tests(f)}{_message(f)}"),
    "red-once-merged": (FAILURE, lambda f: f"Once it is merged, {its_tests(f)} fails: {code(f.tests[0].message)}"),
    "step-fails": (REPAIRABLE, _step_fails),
    "no-report": (FAILURE, lambda f: f"The test command ends with no report{cause_of(f)}"),
    "changes-expectation": (CHANGED, lambda f: f"Changes what {expects(f)}"),
    "removes-test": (CHANGED, lambda f: f"Removes {its_tests(f)} with the code that it tested"),
    "flaky": (Rule("flaky"), lambda f: f"Flaky, and counted against nobody: {its_tests(f)} both passed and failed"),
    "fails-alone": (
        Rule("fails-alone", holds=True),
        lambda f: f"{its_tests(f)} passes in the whole suite but, unlike on the base, fails when its file runs alone",
    ),
    "needs-acceptance": (
        Rule("needs-acceptance", holds=True),
        lambda f: f"Still fails {its_tests(f)}, which the acceptance tests replace. Merge them into it",
    ),
    "ran-affected": (Rule("affected-tests"), ran_affected),
    "ran-in-full": (Rule("all-tests"), ran_in_full),
    "base-tests-fail": (Rule(), _base_tests_fail),
    "base-step-fails": (
        Rule(),
        lambda f: f"{_step(f)} already fails on the base and counts against nobody{cause_of(f)}",
    ),
}
