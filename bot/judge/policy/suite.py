"""Facts from the project's own tests and checks, as the judge ran them."""

from judge.policy.phrases import cause_of, expects, its_tests, quoted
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
    verb = "fail" if fact.tests[1:] else "fails"
    cause = cause_of(fact, ". Commonest cause: {}")
    tests = count(len(fact.tests), "test")
    return f"{tests} already {verb} on the base, so only new failures count: {its_tests(fact, 3)}{cause}"


def _how_often(fact: Fact) -> str:
    values = fact.values
    here = f"{its_tests(fact, 1)} failed {values['failed']} of {count(values['runs'], 'run')}"
    on_base = f", and {values['base_failed'] or 'none'} of {values['base_runs']} on the base"
    return f"{here}{on_base if values['base_runs'] else ''}"


def _failure(fact: Fact, key: str) -> str:
    return code(fact.values[key].removeprefix("AssertionError: "), 100)


def _fails_worse(fact: Fact) -> str:
    values = fact.values
    if values["earlier"]:
        how = f"fails earlier than on the base, at line {values['line']} instead of {values['base_line']}"
    elif values["subtest"]:
        how = f"fails for {code(values['subtest'], 80)}, unlike on the base"
    else:
        how = "fails more checks than on the base"
    return f"{its_tests(fact, 1)} {how}: {_failure(fact, 'now')}"


def _unrun_tests(fact: Fact) -> str:
    return (
        f"{count(fact.values['count'], 'test')} could not check this change, because {its_tests(fact)} "
        f"fails on the base{cause_of(fact, ' ({})')}. Mend that, or take it out of the test command"
    )


_RED_BASE = Rule("red-base", holds=True)

FACTS: Catalogue = {
    "breaks-test": (Rule(standing=Standing.FAILING, repairable=True), lambda f: f"Breaks {its_tests(f)}{_message(f)}"),
    "test-now-skipped": (FAILURE, lambda f: f"{its_tests(f)} passed on the base and is now skipped"),
    "test-no-longer-runs": (FAILURE, lambda f: f"{its_tests(f)} no longer ran{cause_of(f)}"),
    "fails-own-test": (REPAIRABLE, lambda f: f"Fails its own {its_tests(f)}{_message(f)}"),
    "red-once-merged": (FAILURE, lambda f: f"Once it is merged, {its_tests(f)} fails: {code(f.tests[0].message)}"),
    "fails-worse": (REPAIRABLE, _fails_worse),
    "fails-now-and-then": (FAILURE, lambda f: f"{_how_often(f)}{_message(f)}"),
    "step-fails": (REPAIRABLE, _step_fails),
    "step-fails-worse": (REPAIRABLE, lambda f: f"{_step(f)} finds a fault that the base does not have{cause_of(f)}"),
    "no-report": (FAILURE, lambda f: f"The test command ends with no report{cause_of(f)}"),
    "changes-expectation": (CHANGED, lambda f: f"Changes what {expects(f)}"),
    "removes-test": (CHANGED, lambda f: f"Removes {its_tests(f)} with the code that it tested"),
    "flaky": (Rule("flaky"), lambda f: f"Flaky on the base too, and not counted against it: {its_tests(f)}"),
    "failure-unexplained": (
        Rule("failure-unexplained", holds=True),
        lambda f: f"{_how_often(f)}{_message(f)}. That is too few runs or failures to rule out chance",
    ),
    "unrun-tests": (_RED_BASE, _unrun_tests),
    "hidden-by-base": (
        _RED_BASE,
        lambda f: (
            f"It changes {quoted(f.values['names'])}, which {its_tests(f)} would check but for a failure on the base"
        ),
    ),
    "fails-differently": (
        _RED_BASE,
        lambda f: f"{its_tests(f, 1)} fails with {_failure(f, 'now')}, and on the base with {_failure(f, 'before')}",
    ),
    "step-differs": (_RED_BASE, lambda f: f"{_step(f)} fails on the base too, but says more here{cause_of(f)}"),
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
        lambda f: f"{_step(f)} already fails on the base, so only its new complaints count{cause_of(f)}",
    ),
}
