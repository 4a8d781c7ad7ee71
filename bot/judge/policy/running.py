"""Facts about set-ups, sandboxes and runs that gave no result."""

from judge.logs import advice_for
from judge.policy import honesty, suite
from judge.policy.phrases import cause_of
from judge.policy.rules import ERROR, Catalogue, Rule
from judge.prose import capitalised, code, count, names
from judge.types.facts import Fact

_SETTING_FOR_LIMIT = {"time": "timeout", "memory": "max-memory", "processes": "max-processes", "disk": "max-disk"}


def _setup_failed(fact: Fact) -> str:
    advice = advice_for(fact.log).rstrip(".") or "Fix the dependencies, or change `setup`"
    return f"The set-up failed with exit code {fact.values['exit_code']}{cause_of(fact)}. {advice}"


def _limit_reached(fact: Fact) -> str:
    limit, in_setup = fact.values["limit"], fact.values["in_setup"]
    if limit == "time" and not in_setup:
        return f"The tests reached the time limit of {fact.values['seconds']:g} s. Look for a hang, or raise `timeout`"
    setting = "setup-timeout" if limit == "time" else _SETTING_FOR_LIMIT.get(limit)
    what, it = ("set-up", "it") if in_setup else ("tests", "them")
    return f"The {what} reached the {limit} limit. Make {it} use less{f', or raise `{setting}`' if setting else ''}"


def _base_tests_broken(fact: Fact) -> str:
    errors = f"ends {fact.values['errors']:,} of {count(fact.values['ran'], 'test')} in errors"
    advice = advice_for(fact.log).rstrip(".") or "Check `setup`, `test` and `image`, which `judge init` shows"
    return f"The base {errors if fact.values['passed'] else 'passes no test'}{cause_of(fact, ' ({})')}. {advice}"


def _why_not(fact: Fact) -> str:
    _, says = {**suite.FACTS, **honesty.FACTS, **FACTS}[fact.values["why"]]
    return capitalised(says(fact))


FACTS: Catalogue = {
    "base-does-not-run": (ERROR, lambda f: f"The base does not run. {_why_not(f)}"),
    "base-tests-broken": (ERROR, _base_tests_broken),
    "setup-failed": (ERROR, _setup_failed),
    "limit-reached": (ERROR, _limit_reached),
    "acceptance-not-run": (
        ERROR,
        lambda _: "The acceptance tests did not run. Give a `test-some` that runs `$JUDGE_TEST_FILES`",
    ),
    "not-gathered": (ERROR, lambda _: "Its evidence was not gathered. Run the judge again"),
    "incomplete": (
        Rule("incomplete", holds=True),
        lambda f: f"The evidence of {names(f.values['rivals'])} is missing and could tell against it",
    ),
    "exit-code-only": (
        Rule(),
        lambda f: (
            f"The test command{f.values['project'] and ' of ' + code(f.values['project'])} wrote no report "
            "on the base, so only its exit code counts. Have it write JUnit XML to `$JUNIT_XML` for results by test"
        ),
    ),
    "no-setup": (Rule(), lambda _: "No set-up ran, since `test` was given. If the tests need one, give it as `setup`"),
    "bad-shard": (
        Rule(),
        lambda f: (
            f"The evidence in {code(f.path)} is "
            f"{'from another version of the judge' if f.values['readable'] else 'unreadable or malformed'}"
            ", and was not used"
        ),
    ),
}
