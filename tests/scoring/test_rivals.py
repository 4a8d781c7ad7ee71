"""Rivals read from one table: groups, copies, questions, answers and outdated tests."""

from dataclasses import replace

import pytest

from judge.errors import InputError
from judge.files import read_verdict, verdict_json
from judge.report.markdown import render_markdown
from judge.report.verdicts import rerank
from judge.settings.ranking import RankSettings
from judge.types.contest import Answer
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome
from judge.types.trials import Behaviour
from judge.types.verdict import ChangeSummary, ModelReview
from tests.support.tables import PASSES, candidate, evidence, ids, raises, row, rows, varied, verdict_of, written

COMMON = [f"word{n}" for n in range(30)]
CONFLICT = Fact("conflicts", values={"files": ["CHANGES.md"]})


def members(verdict):
    return [set(each.candidates) for each in verdict.groups]


def test_groups_say_what_each_does_and_where_it_falls_short(tmp_path):
    both, more = written("a", "f(1)", "bcd"), written("a", "f(22)", "b", "cd")
    verdict = verdict_of(evidence("abcd", both, more))
    assert members(verdict) == [{"a", "b"}, {"c", "d"}]
    assert [(each.does, each.falls_short) for each in verdict.groups] == [
        ("gives `right` for `f(22)`", ""),
        ("gives `right` for `f(1)`", "gives `wrong` for `f(22)`, not `right`"),
    ]
    (tmp_path / "saved.json").write_text(verdict_json(verdict))
    again = rerank(read_verdict(tmp_path / "saved.json"), RankSettings())
    assert (again.groups, again.trials) == (verdict.groups, verdict.trials)


def test_of_equals_the_oldest_leads_and_a_later_copy_gives_it_credit():
    candidates = [candidate("#9", "uv", opened_at="2026-01-01"), candidate("#7", "uv", opened_at="2026-01-02")]
    candidates.append(candidate("#8", "vw", opened_at="2026-01-03"))
    assert verdict_of(evidence(candidates)).groups[0].lead == "#9"
    (group,) = verdict_of(evidence(candidates, written("#7", "f()", ["#8", "#9"]))).groups
    assert (group.lead, group.copy_of) == ("#7", "#9")


@pytest.mark.parametrize(("seconder", "cap"), [([*COMMON, "y"], 89), (["another", "way"], 60)])
def test_a_near_copy_confirms_no_test(seconder, cap):
    candidates = [candidate("author", [*COMMON, "x"]), candidate("seconder", seconder), "victim"]
    assert (
        rows(verdict_of(evidence(candidates, written("author", "f()", ["seconder"], ["victim"]))))["victim"].cap == cap
    )


def test_a_test_of_private_names_neither_caps_nor_parts_anyone():
    verdict = verdict_of(evidence("abc", written("c", "f(1)", "ab"), written("a", "bar._pos", "b", "c", private=True)))
    assert (rows(verdict)["c"].composite, members(verdict), verdict.questions) == (100, [{"a", "b", "c"}], ())


def test_rivals_whose_tests_do_not_cross_over_are_not_said_to_behave_alike():
    tests = (written("a", "mean()", (), "b", excused={"b"}), written("b", "average()", (), "a", excused={"a"}))
    verdict = verdict_of(evidence("ab", *tests))
    assert len(verdict.groups) == 2 and "could not be compared" in verdict.remarks[0]
    assert "alike" not in verdict.justification


def test_agreement_on_the_rivals_own_tests_is_thin_evidence():
    assert verdict_of(evidence("abc", written("a", "f()", "bc"))).confidence == "thin"


def test_likeness_only_breaks_a_tie_and_never_for_the_one_that_behaves_unlike_the_rest():
    candidates = [candidate("left", "uv"), candidate("middle", "uvwx"), candidate("right", "wx"), candidate("far", "z")]
    verdict = verdict_of(evidence(candidates))
    assert (verdict.best, {each.rank for each in verdict.ranking}) == ("middle", {1})
    odd = varied("f(0)", "1", {"left": "1", "middle": "2", "right": "1", "far": "1"})
    verdict = verdict_of(evidence(candidates, odd, issue="f is slow"))
    assert verdict.best != "middle" and verdict.undecided


def test_a_question_leaves_out_those_that_are_out_anyway():
    cheat = candidate("cheat", None, Fact("forges-report"))
    stated = row("example", "f(1)", "0", {"a": "1", "b": "1", "wrong": "2", "cheat": "1"}, "1")
    apart = varied("f(0)", "0", {"a": "0", "b": "0", "wrong": "5", "cheat": "6"}, varied_from="example")
    assert verdict_of(evidence(["a", "b", "wrong", cheat], stated, apart)).questions == ()


def test_an_input_that_needs_one_rivals_names_is_not_asked_about():
    outcomes = {"a": "1", "b": raises("AttributeError", lacks_name=True)}
    assert verdict_of(evidence("ab", varied("f(0).new", "1", outcomes))).questions == ()


def test_a_conflict_keeps_the_best_from_the_gate_and_no_worse_patch_is_recommended():
    candidates = [candidate("best", None, CONFLICT), "worse"]
    verdict = verdict_of(evidence(candidates, written("best", "f()", (), ["worse"])))
    assert (verdict.best, verdict.recommended, rows(verdict)["best"].gate_state) == ("best", None, "failure")
    assert "esolve the conflict in `CHANGES.md` first" in verdict.justification
    assert verdict_of(evidence([candidate("a", None, CONFLICT), "equal"])).recommended == "equal"


def test_a_candidate_with_no_result_for_an_answered_input_waits():
    table = evidence(["seen", "hangs"], varied("f(0)", "0", {"seen": "1"}), answers=(Answer("f(0)", "=1"),))
    assert [(each.label, each.gate_state) for each in verdict_of(table).ranking] == [
        ("seen", "success"),
        ("hangs", "pending"),
    ]


def test_an_assert_that_is_tried_counts_as_an_answer_and_a_typo_changes_nothing():
    typo = raises("TypeError", place="")
    tried = (row("try", "f(1)", "0", {"a": "2", "b": "1"}, "1"), row("try", "f()", typo, {"a": typo, "b": typo}, "1"))
    verdict = verdict_of(evidence("ab", *tried))
    assert [(each.label, each.gate) for each in verdict.ranking] == [("b", True), ("a", False)]
    assert [(each.base, each.outcomes["a"]) for each in verdict.trials] == [("0", "2"), ("raises TypeError: oh",) * 2]


def test_a_tried_difference_is_the_first_question():
    table = evidence("ab", written("a", "f(1)", (), "b"), row("try", "f(-1)", "0", {"a": "1", "b": "2"}))
    assert verdict_of(table).questions[0].id == "f(-1)"


def test_a_crash_on_a_models_input_breaks_a_tie_and_the_verdict_says_so():
    table = evidence("ab", row("model", "f([])", "0", {"a": raises("IndexError"), "b": "0"}))
    verdict = verdict_of(table, review=ModelReview(model="any"))
    assert (verdict.best, verdict.questions[0].id) == ("b", "f([])") and "from the model" in verdict.justification


def breaking(label):
    return candidate(label, None, Fact("breaks-test", (Case("suite", "test_old", Outcome.FAILED, "assert"),)))


def old_test(**outcomes):
    return row("base-test", "f(1)", "1", {"keeps": "1", **outcomes}, "1", case="suite::test_old", name="test_old")


@pytest.mark.parametrize(
    ("one", "other", "outdated"), [("2", "2", True), ("2", "3", False), (raises("KeyError"), raises("KeyError"), False)]
)
def test_an_old_test_is_outdated_only_if_most_rivals_agree_on_a_new_value(one, other, outdated):
    verdict = verdict_of(evidence(["keeps", breaking("one"), breaking("other")], old_test(one=one, other=other)))
    assert (verdict.best != "keeps", verdict.recommended is None) == (outdated, outdated)


def test_an_example_excuses_no_unrelated_regression():
    example = row("example", "g(3)", "0", {"keeps": "0", "breaks": "30"}, "30", literals=frozenset(["30"]))
    verdict = verdict_of(evidence(["keeps", breaking("breaks")], old_test(breaks="2"), example))
    assert "keeps-outdated-test" not in ids(rows(verdict)["keeps"])


def test_an_option_can_be_typed_as_its_letter():
    trial = varied("f(0)", "1", {"one": "1", "two": "2"})

    def best(letter):
        return verdict_of(evidence(["one", "two"], trial, answers=(Answer("f(0)", letter),))).best

    offered = verdict_of(evidence(["one", "two"], trial)).questions[0].options
    assert [(best(letter),) for letter in "ab"] == [each.candidates for each in offered]
    with pytest.raises(InputError, match="not an option"):
        best("c")


def test_a_question_offers_nothing_that_only_a_broken_candidate_gives():
    apart = varied("g(0)", "1", {"keeps": "1", "other": "2", "broken": raises("TabError")})
    table = evidence(["keeps", "other", breaking("broken")], apart, old_test(other="1", broken=raises("TabError")))
    (question,) = verdict_of(table).questions
    assert [(each.outcome, each.candidates) for each in question.options] == [("`1`", ("keeps",)), ("`2`", ("other",))]


def test_in_a_tie_the_one_that_waits_for_nothing_is_named():
    verdict = verdict_of(evidence([candidate("a", None, Fact("wrong-base", values={"commits": 300})), "b"]))
    assert verdict.best == "b" and "`a` needs approval" in verdict.justification


def test_a_function_whose_old_test_it_changes_is_no_side_effect():
    table = evidence([breaking("it")], old_test(it="2"), varied("f(0)", "0", {"it": "1"}))
    assert "side-effect" not in ids(verdict_of(table).ranking[0])


def test_among_many_tests_one_whose_author_is_contradicted_shuts_no_gate():
    everyone = ["whole", "other", "loops", "updates"]
    disputed = [
        written("loops", "frames(3)", ["whole", "other"], ["updates"]),
        written("updates", "by_hand(20)", ["whole", "other"], ["loops"]),
    ]
    shared = [written(author, f"fixed({author})", everyone) for author in ("whole", "other")]
    found = rows(verdict_of(evidence(everyone, *disputed, *shared)))
    assert all(row.gate for row in found.values()) and found["whole"].rank < found["updates"].rank
    # Its author passes all the rest, or no other rival's test speaks for the patch.
    for trials in ([disputed[0], *shared], disputed):
        assert not rows(verdict_of(evidence(everyone, *trials)))["updates"].gate


def test_of_equal_rivals_the_one_with_a_test_leads():
    old, new = candidate("old", opened_at="2025"), candidate("new", opened_at="2026")
    assert verdict_of(evidence([old, new])).best == "old"
    assert verdict_of(evidence([old, replace(new, change=ChangeSummary(tests=1))])).best == "new"


def test_an_example_that_only_gives_an_object_is_no_question():
    def asked(value):
        return verdict_of(evidence(["one"], row("example", "bar(20)", value, {"one": value}))).questions

    assert asked("14") and not asked("<ProgressBar>")


def test_a_question_about_a_test_with_no_values_names_it_and_shows_its_source():
    fails = Behaviour(id="x", kind="fails", text="AssertionError: assert '20' in '14'", as_wanted=False)
    source = "def test_ends():\n    assert '20' in bar()"
    outcomes = {"one": PASSES, "two": fails}
    test = row("test", "assert '20' in bar()", fails, outcomes, authors=("one",), name="test_ends", code=source)
    verdict = verdict_of(evidence(["one", "two"], test))
    assert verdict.questions[0].text == "Should `one`'s test `test_ends` pass?"
    assert all(text in render_markdown(verdict) for text in (source, "fails: `assert '20' in '14'`"))
