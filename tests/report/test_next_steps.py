"""The comment stays narrow, and says what to do next."""

from dataclasses import replace

from judge.prose import code
from judge.report.feedback import excerpt
from judge.report.markdown import render_markdown
from judge.report.text import render_text
from judge.report.verdicts import rerank
from judge.report.wording import before_merging
from judge.settings.ranking import RankSettings
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome
from judge.types.verdict import InputRow, Note, Option, Question
from tests.report import samples


def test_a_long_test_is_cut_to_the_lines_before_the_failed_assertion():
    lines = ["def test_long():", *(f"    assert show({number}) == {number}" for number in range(200))]
    shown = excerpt("\n".join(lines), "show(150)").split("\n")
    assert shown[:2] == ["def test_long():", "    ..."]
    assert shown[-3:] == [lines[150], lines[151], "    ..."]
    assert len(shown) < 60 and excerpt("\n".join(lines[:5]), "show(1)") == "\n".join(lines[:5])


def test_spaces_inside_a_quoted_value_are_kept():
    shown = code("slug('a  b',\n     \"c   d\")")
    row = InputRow(input=shown, source="varied", origin="found", outcomes={"#101": "`1`"})
    verdict = replace(samples.usual(), inputs=(row,))
    assert all("slug('a  b', \"c   d\")" in render(verdict) for render in (render_markdown, render_text))


def test_in_a_wide_table_candidates_with_the_same_cells_share_a_column():
    outcomes = {"#101": "`1`", "#102": "`2`", "#103": "`1`", "#104": "`2`"}
    row = InputRow(input="`f()`", source="varied", origin="found", wanted="", on_base="`0`", outcomes=outcomes)
    page = render_markdown(replace(samples.usual(), inputs=(row,)))
    assert "| #102 and #104 | #101 and #103 |\n" in page and "| `0` | `2` | `1` |\n" in page


def test_a_winner_that_changes_an_old_test_is_given_the_answer_that_confirms_it():
    verdict, case = samples.everything(), Case("tests", "test_old", Outcome.FAILED)
    best = replace(
        verdict.ranking[0],
        gate_state="pending",
        notes=(Note("changed-expectation", "Changes `test_old`.", holds=True),),
        facts=(Fact("changes-expectation", (case,)),),
    )

    def question(id, patch):
        stands = Option(id="a", outcome="", candidates=(), patch=patch, tests=(case.id,))
        changes = Option(id="new", outcome="", candidates=(best.label,), patch="diff", tests=())
        return Question(id=id, text="", options=(stands, changes))

    asked = (question("rival", "diff"), question("base", None))
    needs = before_merging(replace(verdict, ranking=(best, *verdict.ranking[1:]), questions=asked))
    assert "If it is right to change `test_old`, say so: `/judge answer base new`." in needs


def test_the_gate_names_the_cause_of_a_cap_and_not_a_hold():
    verdict = samples.usual()
    notes = (Note("changed-expectation", "Removes a test.", holds=True), Note("capped", "Fails the example `f(1)`."))
    row = replace(verdict.ranking[0], cap=60, summary="Removes a test", notes=notes)
    (ranked,) = rerank(replace(verdict, ranking=(row,)), RankSettings(min_score=70)).ranking
    assert "Capped at 60: fails the example `f(1)`" in ranked.gate_reason
