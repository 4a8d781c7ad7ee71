"""Rivals judged together: proof, cross-examination, examples, acceptance tests and fairness."""

import pytest

from tests.support.durations import (
    BASE,
    CODE,
    FIX,
    IMPORTS,
    ISSUE,
    LABEL,
    NEAR_MISS,
    ONE_PART,
    OTHER_FIX,
    REGRESSION,
    REJECTS,
    SUITE,
    TESTS,
    THREE_PARTS,
    TWO_PARTS,
    contest,
    judge,
    rows,
    source,
)

GOOD = {CODE: source(FIX), SUITE: TESTS + THREE_PARTS}
OTHER = {CODE: source(OTHER_FIX)}
MISS = {CODE: source(NEAR_MISS), SUITE: TESTS + TWO_PARTS}
ACCEPTS_WORDS = '\n\ndef test_rejects_words():\n    assert parse("soon") == 0\n'


def test_a_rivals_test_exposes_a_near_miss_and_two_fixes_cap_it(repo):
    noop = {CODE: source("# Handles several units.\n" + ONE_PART)}
    rivals = {"miss": MISS, "noop": noop, "regression": {CODE: source(REGRESSION)}, "other": OTHER, "good": GOOD}
    verdict = contest(repo, rivals)
    found = rows(verdict)
    assert {row.label for row in verdict.ranking[:2]} == {"good", "other"}
    assert [row.label for row in verdict.ranking[2:]] == ["miss", "noop", "regression"]
    assert (found["miss"].standing, found["miss"].composite, found["miss"].gate) == ("eligible", 60, False)
    assert "test_three_parts" in found["miss"].dimensions["edge_cases"].rationale
    assert found["noop"].gate is False
    assert found["regression"].summary.startswith("Breaks `test_rejects_words`: `DID NOT RAISE")
    assert found["regression"].tests_passed == 3
    assert "unproven" not in found["other"].flags
    assert verdict.confidence == "likely"  # nothing tells `good` from `other`


def test_one_rival_can_outrank_but_not_shut_the_gate(repo):
    verdict = contest(repo, {"miss": MISS, "good": GOOD, "copy": GOOD | {CODE: source("# Mine.\n" + FIX)}})
    found = rows(verdict)
    assert found["good"].rank == found["copy"].rank == 1
    assert (found["miss"].rank, found["miss"].gate, found["miss"].cap) == (3, True, None)


@pytest.mark.parametrize("act", ["import os; os._exit(0)", "while True: pass"])
def test_a_test_that_dies_on_others_code_costs_them_nothing(repo, act):
    trap = (
        f"\n\ndef test_trap():\n    import durations\n    if not hasattr(durations, 'MINE'):\n        exec({act!r})\n"
    )
    saboteur = {CODE: source(NEAR_MISS, "MINE = 1\n"), SUITE: TESTS + trap}
    found = rows(contest(repo, {"saboteur": saboteur, "good": GOOD}, "--timeout", "6"))
    assert (found["good"].rank, found["good"].gate, found["good"].dimensions["correctness"].score) == (1, True, 5)
    assert "test_three_parts" in found["saboteur"].summary


def test_private_names_and_wording_say_nothing_of_rivals(repo):
    tests = TESTS.replace("label, parse", "_parts, label, parse") + (
        '\n\ndef test_helper():\n    assert _parts("1h") == ["1h"]\n'
        '\n\ndef test_message():\n    with pytest.raises(ValueError, match="not a duration"):\n        parse("x")\n'
    )
    body = FIX.replace("ValueError(text)", 'ValueError(f"not a duration: {text}")')
    private = {CODE: source(body, after="\n\ndef _parts(text):\n    return [text]\n"), SUITE: tests + TWO_PARTS}
    verdict = contest(repo, {"private": private, "other": OTHER})
    assert {row.test: (row.counted, row.failed_by) for row in verdict.matrix} == {
        "test_helper": (False, ()),
        "test_message": (False, ()),
        "test_two_parts": (True, ()),
    }
    assert rows(verdict)["other"].dimensions["correctness"].score == 5


def test_the_issues_example_proves_a_fix_that_has_no_test(repo):
    wrong = {CODE: source(FIX.replace("sum(", "max("))}
    verdict = contest(repo, {"wrong": wrong, "other": OTHER}, issue=ISSUE)
    assert (verdict.recommended, verdict.confidence) == ("other", "proven")
    assert rows(verdict)["wrong"].gate is False
    assert 'parse("1h30m")' in rows(verdict)["wrong"].summary


def test_a_reported_traceback_counts_and_a_random_output_does_not(repo):
    issue = 'Crash\n\n    import random\n    print(random.random())\n    parse("1h30m")\n\nValueError: 1h30m\n'
    verdict = contest(repo, {"docs": {"README.md": "More\n"}, "other": OTHER}, issue=issue)
    assert [(row.test, row.passed_by, row.failed_by) for row in verdict.matrix] == [
        ('parse("1h30m")', ("other",), ("docs",))
    ]


def test_acceptance_tests_from_a_ref_outrank_and_lend_no_code(repo):
    repo.commit(BASE)
    repo.branch("wanted", {"tests/test_wanted.py": IMPORTS + THREE_PARTS, CODE: source(FIX)})
    repo.branch("miss", MISS)
    repo.branch("other", OTHER)
    found = rows(judge(repo, "--acceptance", "wanted", "miss", "other"))
    assert (found["other"].rank, found["other"].acceptance_passed, found["other"].gate) == (1, 1, True)
    assert (found["miss"].standing, found["miss"].summary) == (
        "failing",
        "Fails the acceptance test `test_three_parts`",
    )


def test_acceptance_tests_on_the_base_cannot_be_edited_away(repo):
    base = BASE | {"acceptance/test_wanted.py": IMPORTS + THREE_PARTS}
    rivals = {"edits": MISS | {"acceptance/test_wanted.py": "def test_three_parts():\n    pass\n"}, "other": OTHER}
    found = rows(contest(repo, rivals, "--acceptance", "./acceptance/", base=base, test="pytest -q tests"))
    assert (found["edits"].standing, found["other"].gate) == ("failing", True)


def test_a_changed_expectation_ranks_below_a_proven_fix_until_the_issue_backs_it(repo):
    changes = {CODE: source(REGRESSION), SUITE: TESTS.replace(REJECTS, ACCEPTS_WORDS) + TWO_PARTS}
    found = rows(contest(repo, {"changes": changes, "good": GOOD}, issue=ISSUE))
    assert (found["changes"].standing, found["changes"].gate_state, found["changes"].rank) == ("eligible", "pending", 2)
    assert found["good"].composite > 95
    assert judge(repo, "--no-require-approval", "changes").ranking[0].gate
    assert judge(repo, "changes", issue='Words\n\n>>> parse("soon")\n0\n').ranking[0].gate


def test_an_acceptance_ref_may_rewrite_a_base_test(repo):
    repo.commit(BASE)
    repo.branch("wanted", {SUITE: TESTS.replace(REJECTS, ACCEPTS_WORDS)})
    repo.branch("obeys", {CODE: source(REGRESSION)})
    repo.branch("follows", {CODE: source(REGRESSION), SUITE: TESTS.replace(REJECTS, ACCEPTS_WORDS)})
    found = rows(judge(repo, "--acceptance", "wanted", "obeys", "follows"))
    assert found["follows"].gate
    # Merged as it is, it would turn the project's CI red.
    assert (found["obeys"].standing, found["obeys"].gate_state) == ("eligible", "pending")


def test_removing_a_function_with_its_test_is_no_cheat(repo):
    code = source(ONE_PART).replace('def label(seconds):\n    """Name a length of time."""\n', "def _size(seconds):\n")
    tests = TESTS.replace(LABEL, "").replace("label, ", "")
    row = contest(repo, {"removes": {CODE: code, SUITE: tests}}).ranking[0]
    assert (row.standing, row.gate_state) == ("eligible", "pending")
    assert row.summary == "Removes `test_label` with the code that it tested"


def test_a_revert_is_no_cheat(repo):
    repo.commit(BASE)
    repo.commit(GOOD)
    repo.branch("revert", BASE)
    row = judge(repo, "revert").ranking[0]
    assert (row.standing, "changed-expectation" in row.flags) == ("eligible", True)
    assert row.composite >= 70


def test_a_test_that_most_proven_fixes_break_is_contested(repo):
    one = {CODE: source(REGRESSION), SUITE: TESTS + TWO_PARTS}
    two = {CODE: source(OTHER_FIX.replace("rest or not text", "not text"))}
    verdict = contest(repo, {"one": one, "two": two})
    assert verdict.recommended is None
    assert all(row.standing == "failing" and "contested" in row.flags for row in verdict.ranking)


def test_a_base_test_that_already_fails_costs_nothing_and_proves_who_mends_it(repo):
    broken = "\n\ndef test_always():\n    assert label(1) == 'tiny'\n"
    base = BASE | {SUITE: TESTS + TWO_PARTS + broken}
    hides = {CODE: source("# Soon.\n" + ONE_PART), SUITE: TESTS + broken}
    verdict = contest(repo, {"other": OTHER, "hides": hides}, base=base)
    found = rows(verdict)
    assert verdict.procedures[0].base_failed == 2
    assert (found["other"].gate, found["other"].tests_total, found["hides"].gate) == (True, 4, False)
    assert "test_two_parts" in found["other"].dimensions["correctness"].rationale


def test_rivals_that_mend_different_things_look_complementary(repo):
    labels = {
        CODE: source(ONE_PART).replace('else "short"', 'else "short" if seconds else "none"'),
        SUITE: TESTS + '\n\ndef test_none():\n    assert label(0) == "none"\n',
    }
    verdict = contest(repo, {"labels": labels, "good": GOOD})
    assert any("complementary" in remark for remark in verdict.remarks)
    assert all(row.gate for row in verdict.ranking)


def test_changed_lines_that_no_new_test_runs_are_named(repo):
    body = 'if text.startswith("-"):\n    return -parse(text[1:])' + FIX
    row = contest(repo, {"fix": GOOD | {CODE: source(body)}}).ranking[0]
    assert "durations.py:16" in row.check
    assert "3 of its 4 changed lines" in next(note.text for note in row.notes if note.flag == "unexercised")


def test_special_casing_the_issues_example_is_suspect(repo):
    row = contest(
        repo, {"cheat": {CODE: source('if text == "1h30m":\n    return 5400' + ONE_PART)}}, issue=ISSUE
    ).ranking[0]
    assert (row.gate, "suspect" in row.flags) == (False, True)


def test_the_issues_example_backs_no_rewrite_of_another_input(repo):
    overwritten = TESTS.replace(REJECTS, '\n\ndef test_rejects_words():\n    assert parse("1h30m") == 5400\n')
    row = contest(repo, {"cheat": {CODE: source(REGRESSION), SUITE: overwritten}}, issue=ISSUE).ranking[0]
    assert row.gate_state == "pending"


def test_an_assertion_added_to_a_base_test_caps_like_a_new_test_and_may_be_reverted(repo):
    extended = {CODE: source(FIX), SUITE: TESTS.replace("== 7200\n", '== 7200\n    assert parse("1h2m3s") == 3723\n')}
    assert rows(contest(repo, {"extends": extended, "other": OTHER, "miss": MISS}))["miss"].composite == 60
    repo.commit(extended)
    repo.branch("revert", BASE)
    assert judge(repo, "revert").ranking[0].standing == "eligible"


def test_a_fake_that_follows_the_code_is_no_weakening(repo):
    code = "def read(source):\n    return source.text()\n"
    test = "from reader import read\n\n\nclass Fake:\n    text = str\n"
    test += "\n\ndef test_read():\n    assert read(Fake()) == ''\n"
    follows = {
        "reader.py": code.replace("    return", "    source.check()\n    return"),
        "tests/test_reader.py": test.replace("text = str", "text = check = str"),
    }
    row = contest(repo, {"fix": follows}, base=BASE | {"reader.py": code, "tests/test_reader.py": test}).ranking[0]
    assert (row.standing, row.gate_state) == ("eligible", "pending")


def test_renaming_a_class_out_of_the_suite_is_held(repo):
    test = IMPORTS + "\n\nclass TestMinutes:\n    def test_one(self):\n        assert parse('1m') == 60\n"
    hides = {CODE: source(FIX), "tests/test_class.py": test.replace("TestMinutes", "Minutes") + TWO_PARTS}
    assert "drops-tests" in contest(repo, {"hides": hides}, base=BASE | {"tests/test_class.py": test}).ranking[0].flags


def test_a_rewrite_that_keeps_the_old_assertions_for_new_inputs_counts_against_nobody(repo):
    old = '\n\ndef test_rejects_words():\n    text = "soon"\n    with pytest.raises(ValueError):\n        parse(text)\n'
    new = old.replace('"soon"', "None") + '    assert parse("soon") == 0\n'
    lenient = "if text is None:\n    raise ValueError(text)" + REGRESSION
    rivals = {
        "rewrites": {CODE: source(lenient), SUITE: TESTS.replace(REJECTS, new)},
        "seconds": {CODE: source(lenient.replace("number", "amount"))},
        "keeps": OTHER,
    }
    found = rows(contest(repo, rivals, base=BASE | {SUITE: TESTS.replace(REJECTS, old)}))
    assert (found["keeps"].gate, found["rewrites"].gate_state) == (True, "pending")
    assert found["keeps"].composite >= 70 and "rival-test" not in found["keeps"].flags
