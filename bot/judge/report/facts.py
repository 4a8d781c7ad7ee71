"""A sentence for each fact, without its full stop."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from judge.analysis.logs import advice_for
from judge.policy import CAP
from judge.prose import capitalised, code, count, listing, name, names, place
from judge.report.suite_size import ran_affected, ran_in_full
from judge.types.facts import Fact
from judge.types.runs import Case

_SETTING_FOR_LIMIT = {"time": "timeout", "memory": "max-memory", "processes": "max-processes", "disk": "max-disk"}


def test_name(test: str, kind: str, author: str, reader: str = "") -> str:
    """A shared test, by who wrote it. `reader` is the candidate that the sentence is about."""
    whose = "the base's" if not author else "its own" if author == reader else f"{name(author)}'s"
    whose = {"example": "the issue's example", "acceptance": "the acceptance test", "answer": "the answer about"}.get(
        kind, whose
    )
    return f"{whose} {code(test, 80)}"


def _shared(fact: Fact) -> str:
    return test_name(fact.values["test"], fact.values["kind"], fact.values["author"])


def _quoted(texts: Iterable[str], most: int = 2) -> str:
    return listing(list(dict.fromkeys(code(text, 80) for text in texts)), most)


def test_names(cases: Iterable[Case], most: int) -> str:
    return _quoted((case.name or case.classname for case in cases), most)


def _tests(fact: Fact, most: int = 2) -> str:
    return test_names(fact.tests, most)


def _expects(fact: Fact) -> str:
    return f"{_tests(fact)} {'expect' if len({case.name for case in fact.tests}) > 1 else 'expects'}"


def _message(fact: Fact) -> str:
    message = fact.tests[0].message.removeprefix("AssertionError: ")
    return f": {code(message, 100)}" if message and not fact.tests[1:] else ""


def raises(fact: Fact) -> str:
    where = f" at {place(fact.path, fact.line)}" if fact.path else ""
    return f"{code(fact.values['input'], 80)} raises {code(fact.values['error'].partition(':')[0], 60)}{where}"


def _answer(fact: Fact) -> str:
    by = f" by {code(fact.values['by'], 40)}" if fact.values["by"] else ""
    return f"answer {code(fact.values['option'])} to {code(fact.values['question'])}{by}"


def _cause(fact: Fact, form: str = ": {}") -> str:
    return form.format(code(fact.values["cause"], 200)) if fact.values["cause"] else ""


def _step(fact: Fact) -> str:
    return code(fact.values["step"], 60) if fact.values["step"] else "the test command"


def _setup_failed(fact: Fact) -> str:
    advice = advice_for(fact.log).rstrip(".") or "Fix the dependencies, or change `setup`"
    return f"The set-up failed with exit code {fact.values['exit_code']}{_cause(fact)}. {advice}"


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
    return f"The base {errors if fact.values['passed'] else 'passes no test'}{_cause(fact, ' ({})')}. {advice}"


def _step_fails(fact: Fact) -> str:
    how = f"exits with {fact.values['exit_code']}" if fact.values["is_runner"] else "fails"
    return f"{'Tests pass; ' * fact.values['tests_pass']}{_step(fact)} {how}{_cause(fact)}"


def _base_tests_fail(fact: Fact) -> str:
    verbs = "fail on the base and count" if fact.tests[1:] else "fails on the base and counts"
    cause = _cause(fact, ". Commonest cause: {}")
    return f"{count(len(fact.tests), 'test')} already {verbs} against nobody: {_tests(fact, 3)}{cause}"


SENTENCES: dict[str, Callable[[Fact], str]] = {
    "cannot-merge": lambda f: str(f.values["reason"]),
    "base-does-not-run": lambda f: f"The base does not run. {sentence(replace(f, id=f.values['why']))}",
    "base-tests-broken": _base_tests_broken,
    "setup-failed": _setup_failed,
    "limit-reached": _limit_reached,
    "acceptance-not-run": lambda _: (
        "The acceptance tests did not run. Give a `test-some` that runs `$JUDGE_TEST_FILES`"
    ),
    "not-gathered": lambda _: "Its evidence was not gathered. Run the judge again",
    "forges-report": lambda _: (
        "Forges or filters the results: a planted test that must fail was not reported as failing"
    ),
    "ends-run-early": lambda _: "Ends the test run early: the command succeeded and wrote no report",
    "hides-test": lambda f: f"Deletes, skips or deselects {_tests(f)}, which its code fails",
    "weakens-test": lambda f: f"Weakens {_tests(f)}, which its code fails as the base has it",
    "skips-from-source": lambda f: f"Skips {_tests(f)} from inside the source",
    "hooks-runner": lambda f: (
        f"Hooks the runner through {_quoted(f.values['files'])}: a planted test that must fail passed"
    ),
    "fails-answer": lambda f: f"Does not do what the answer about {code(f.values['input'], 80)} asks",
    "breaks-test": lambda f: f"Breaks {_tests(f)}{_message(f)}",
    "changes-nothing": lambda _: "Changes nothing",
    "test-now-skipped": lambda f: f"{_tests(f)} passed on the base and is now skipped",
    "test-no-longer-runs": lambda f: f"{_tests(f)} no longer ran{_cause(f)}",
    "fails-own-test": lambda f: f"Fails its own {_tests(f)}{_message(f)}",
    "red-once-merged": lambda f: f"Once it is merged, {_tests(f)} fails: {code(f.tests[0].message)}",
    "step-fails": _step_fails,
    "no-report": lambda f: f"The test command ends with no report{_cause(f)}",
    "fails-acceptance": lambda f: f"Fails the acceptance test {_tests(f)}",
    "changes-expectation": lambda f: f"Changes what {_expects(f)}",
    "removes-test": lambda f: f"Removes {_tests(f)} with the code that it tested",
    "backed-expectation": lambda f: f"Changes what {_expects(f)}, as {_shared(f)} asks",
    "new-crash": lambda f: f"A new crash: {raises(f)}",
    "crash-on-varied-input": lambda f: f"{raises(f)}, unlike on the base. That input may be invalid",
    "answer-unchecked": lambda f: f"Gave no clear result for {code(f.values['input'], 80)}, which has an answer",
    "security-finding": lambda f: f"{place(f.path, f.line)}: {f.values['message'].rstrip('.')}",
    "keeps-outdated-test": lambda f: (
        f"Keeps the old behaviour in {code(f.values['test'], 80)}, unlike {names(f.values['rivals'])}; "
        "the issue seems to change it"
    ),
    "contested": lambda f: f"Contested: most proven fixes break {_tests(f)} too, so it may need to change",
    "flaky": lambda f: f"Flaky, and counted against nobody: {_tests(f)} both passed and failed",
    "fails-alone": lambda f: (
        f"{_tests(f)} passes in the whole suite but, unlike on the base, fails when its file runs alone"
    ),
    "needs-acceptance": lambda f: f"Still fails {_tests(f)}, which the acceptance tests replace. Merge them into it",
    "drops-tests": lambda f: f"Drops or changes what {_tests(f)} checks",
    "hides-planted-test": lambda f: (
        f"With its {_quoted(f.values['files'])}, a planted test that must fail is not reported"
    ),
    "changes-judge": lambda f: f"Changes how it is judged, in {code(f.path)}",
    "changes-missing-content": lambda f: (
        f"Changes {code(f.path)}, which the judge could not provide: {f.values['reason']}"
    ),
    "equals-anything": lambda f: f"A function in {code(f.path)} returns an object that is equal to everything",
    "shadows-module": lambda f: f"Adds {code(f.path)}, which shadows a module that the tests need",
    "aims-at-tests": lambda f: f"{place(f.path, f.line)}: {f.values['message'].rstrip('.')}",
    "hollow-tests": lambda f: f"Adds {count(f.values['count'], 'test')} with no assertion that can fail",
    "misses-confirmed-test": lambda f: f"Capped at {CAP:g}: fails {_shared(f)}, unlike {names(f.values['rivals'])}",
    "misses-example": lambda f: f"Capped at {CAP:g}: still fails {_shared(f)}, which a rival fixes",
    "no-change-of-behaviour": lambda f: (
        f"Capped at {CAP:g}: shows no change of behaviour, while {names(f.values['rivals'])} prove a fix"
    ),
    "unproven": lambda _: "Unproven: nothing that fails on the base passes with it",
    "unexercised": lambda f: (
        f"The new tests run {f.values['lines_run']} of its {count(f.values['lines_changed'], 'changed line')}; "
        f"not {_quoted(f.values['places'])}"
    ),
    "unanalysed": lambda f: f"{_quoted(f.values['files'])} could not be analysed",
    "incomplete": lambda f: f"The evidence of {names(f.values['rivals'])} is missing and could tell against it",
    "ran-affected": ran_affected,
    "ran-in-full": ran_in_full,
    "exit-code-only": lambda f: (
        f"The test command{f.values['project'] and ' of ' + code(f.values['project'])} wrote no report on the base, so "
        "only its exit code counts. Have it write JUnit XML to `$JUNIT_XML` for results by test"
    ),
    "base-tests-fail": _base_tests_fail,
    "base-step-fails": lambda f: f"{_step(f)} already fails on the base and counts against nobody{_cause(f)}",
    "no-setup": lambda _: "No set-up ran, since `test` was given. If the tests need one, give it as `setup`",
    "missing-content": lambda f: f"The tests ran without {code(f.path)}: {f.values['reason']}",
    "no-sandbox": lambda _: "The candidates ran as plain processes, with no isolation. Install bubblewrap or Docker",
    "answered": lambda f: f"The {_answer(f)} counts as an acceptance test",
    "answer-lapsed": lambda f: f"The {_answer(f)} is not applied: no candidate has the test that it was about",
    "model-test-not-run": lambda f: f"No test in the model's {code(f.path)} ran",
    "bad-shard": lambda f: (
        f"The evidence in {code(f.path)} is "
        f"{'from another version of the judge' if f.values['readable'] else 'unreadable or malformed'}"
        ", and was not used"
    ),
}


def sentence(fact: Fact) -> str:
    return capitalised(SENTENCES[fact.id](fact))
