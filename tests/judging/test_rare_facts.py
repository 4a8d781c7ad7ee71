"""Facts that the usual contests do not reach."""

from judge.types.facts import Fact
from judge.types.runs import Case, Outcome
from tests.support.durations import (
    BASE,
    CODE,
    FIX,
    HOURS,
    IMPORTS,
    REGRESSION,
    REJECTS,
    SUITE,
    TESTS,
    THREE_PARTS,
    TWO_PARTS,
    contest,
    source,
)
from tests.support.tables import candidate, evidence, row, rows, verdict_of, written

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 9\n"
SOUND = {CODE: source(FIX)}


def facts(verdict):
    return {row.label: {fact.id for fact in row.facts} for row in verdict.ranking}


def test_the_ways_in_which_a_test_stops_running(repo):
    gated = "import durations\nimport pytest\n\n\n@pytest.mark.skipif('s' not in durations.UNITS, reason='none')\n"
    gated += "def test_unit():\n    assert durations.UNITS['s'] == 1\n"
    base = BASE | {SUITE: IMPORTS + HOURS, "tests/test_unit.py": gated}
    rivals = {
        "skipped": {CODE: source(FIX).replace(', "s": 1', "")},
        "unloadable": {CODE: source(FIX).replace("def label", "def name")},
        "dies": {CODE: source(FIX, "import os\nos._exit(3)\n")},
        "hides": SOUND
        | {
            "conftest.py": "def pytest_collection_modifyitems(items):\n"
            "    items[:] = [item for item in items if item.name in ('test_hours', 'test_unit')]\n"
        },
    }
    verdict = contest(repo, rivals, base=base)
    found = facts(verdict)
    assert "test-now-skipped" in found["skipped"]
    assert "test-no-longer-runs" in found["unloadable"]
    assert "no-report" in found["dies"]
    assert "hides-planted-test" in found["hides"]
    assert not any(row.gate for row in verdict.ranking)


def test_a_fix_that_works_only_after_another_test_has_run_waits(repo):
    base = BASE | {"tests/test_a.py": IMPORTS + TWO_PARTS.replace("1h15m", "75m")}
    primed = source("global READY\nREADY = READY or text == '75m'\nassert READY" + FIX, "READY = False\n")
    (row,) = contest(repo, {"primed": {CODE: primed}}, base=base).ranking
    assert "fails-alone" in {fact.id for fact in row.facts} and not row.gate


def test_a_test_that_the_acceptance_tests_replace_must_be_replaced(repo):
    repo.commit(BASE)
    repo.branch(
        "wanted", {SUITE: TESTS.replace(REJECTS, '\n\ndef test_rejects_words():\n    assert parse("soon") == 0\n')}
    )
    verdict = contest(repo, {"lenient": {CODE: source(REGRESSION)}}, "--acceptance", "wanted")
    assert "needs-acceptance" in facts(verdict)["lenient"] and verdict.ranking[0].gate_state == "pending"


def test_acceptance_tests_that_do_not_run_let_nobody_through(repo):
    base = BASE | {"acceptance/test_wanted.py": IMPORTS + THREE_PARTS}
    flags = ("--acceptance", "acceptance", "--test-some", 'pytest -q tests --junitxml="$JUNIT_XML"')
    verdict = contest(repo, {"fix": SOUND}, *flags, base=base, test="pytest -q tests")
    assert "acceptance-not-run" in facts(verdict)["fix"] and verdict.ranking[0].gate_state == "error"


def test_a_comment_is_no_fix_beside_two_that_are_proven():
    # Each proof passes with its author alone, so no confirmed test tells against the comment.
    proofs = written("a", "f(1)", [], ["b", "comment"]), written("b", "f(22)", [], ["a", "comment"])
    found = facts(verdict_of(evidence(["a", "b", candidate("comment", [])], *proofs)))
    assert [label for label in found if "no-change-of-behaviour" in found[label]] == ["comment"]


def test_content_that_no_run_had_and_a_missing_sandbox_are_named(repo):
    base = BASE | {"big.bin": POINTER % "aa", ".gitattributes": "*.bin filter=lfs\n"}
    verdict = contest(repo, {"data": {"big.bin": POINTER % "bb"}}, "--sandbox", "process", base=base)
    assert "changes-missing-content" in facts(verdict)["data"] and not verdict.ranking[0].gate
    assert any(warning.startswith("The tests ran without `big.bin`") for warning in verdict.warnings)
    assert any("plain processes" in warning for warning in verdict.warnings)


def test_a_miss_is_confirmed_only_where_a_second_fix_passes_the_test():
    alone = facts(verdict_of(evidence("ab", written("a", "f(1)", [], ["b"]))))
    backed = facts(verdict_of(evidence("abc", written("a", "f(1)", ["c"], ["b"]))))
    assert "misses-rival-test" in alone["b"] and "misses-confirmed-test" in backed["b"]


def test_a_change_with_no_code_leaves_the_issues_example_as_it_was():
    example = row("example", "f(1)", "1", {"fix": "2", "docs": "1"})
    found = facts(verdict_of(evidence(["fix", candidate("docs", [])], example)))
    assert found["docs"] - found["fix"] >= {"changes-no-code", "example-unchanged"}


def test_no_result_for_a_stated_input_holds_the_gate():
    verdict = verdict_of(evidence("ab", row("try", "f(1)", "1", {"a": "2"}, wanted="2")))
    assert "answer-unchecked" in facts(verdict)["b"] and not rows(verdict)["b"].gate


def test_an_example_backs_the_rewritten_test_that_has_its_values():
    def rewrites(label, *literals):
        old = Case("tests", "test_old", Outcome.FAILED)
        return candidate(label, None, Fact("changes-expectation", (old,), values={"literals": literals}))

    example = row("example", "f(7)", "1", {"a": "8", "b": "8"}, wanted="8", literals=frozenset(["7", "8"]))
    found = facts(verdict_of(evidence([rewrites("a", "7", "8"), rewrites("b", "9")], example)))
    assert [label for label in found if "backed-expectation" in found[label]] == ["a"]
