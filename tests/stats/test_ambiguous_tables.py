"""A table gives the answer that its author meant, or a refusal that names the place."""

import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from judge.errors import InputError
from judge.stats import compare
from judge.stats.reading import read_outcomes, read_tasks
from judge.stats.sentences import describe_comparison, excludes_zero, is_clear

TASKS = "login search export import"
PASSES, FLAGS = "pass pass fail pass", "yes no no yes"


def table(**columns):
    rows = zip(*([name, *cells.split()] for name, cells in columns.items()), strict=True)
    return "\n".join(",".join(row).replace("_", "") for row in rows)


def refusal(read, text):
    with pytest.raises(InputError) as caught:
        read(text)
    return str(caught.value)


@pytest.mark.parametrize("order", ["Claude Codex reviewed", "Codex Claude reviewed", "reviewed Claude Codex"])
@pytest.mark.parametrize("codex", [PASSES, "success failure failure success", "0.5 0.25 0.9 0.5", "_ _ _ _"])
def test_a_column_of_flags_never_takes_the_place_of_a_system(order, codex):
    columns = {"Claude": PASSES, "Codex": codex, "reviewed": FLAGS}
    text = table(task=TASKS, **{name: columns[name] for name in order.split()})
    assert "name them with `columns`" in refusal(read_outcomes, text)
    assert read_outcomes(text, ["Claude", "reviewed"]).b == [True, False, False, True]


@pytest.mark.parametrize(("read", "header"), [(read_outcomes, "task,a,b,notes"), (read_tasks, "task,n,c,notes")])
@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("notes", [{3: '"flaky'}, {3: '"', 4: '"'}, {3: '"', 17: '"'}, {3: '"flaky', 9: '"slow"'}])
def test_a_stray_quote_swallows_no_task(read, header, separator, notes):
    text = "\n".join([header, *(f"t{at},1,0,{notes.get(at, '')}" for at in range(1, 21))]).replace(",", separator)
    assert refusal(read, text).startswith("Line 4 ") and "Close the quote" in refusal(read, text)


def test_a_note_may_have_two_lines_or_a_quote_inside():
    assert len(read_outcomes('task,a,b,notes\nx,1,0,"slow,\nand flaky"\ny,1,1,a 5" disk\nz,0,0,').a) == 3


@pytest.mark.parametrize("header", ["task,claude,task,codex", "task,a,Task,b", "task_a,claude,task_b,codex"])
def test_two_lists_side_by_side_must_be_in_one_order(header):
    assert refusal(read_outcomes, f"{header}\nx,1,z,0\ny,1,y,1\nz,0,x,1").startswith(
        "Line 2 has two tasks, `x` and `z`"
    )
    assert read_outcomes(f"{header}\nx,1,x,1\ny,1,y,1\nz,0,z,0").b == [True, True, False]


def test_a_line_for_each_task_and_agent_is_told_the_shape():
    message = refusal(read_outcomes, "task,agent,passed\nx,claude,true\nx,codex,false\ny,claude,true\ny,codex,true")
    assert message.startswith("The column `agent` puts the systems in lines. Give each task a line and each system a")


def test_a_tally_is_not_read_as_four_tasks():
    tally = "1,1,20\n1,0,11\n0,1,3\n0,0,16"
    for header in ("a,b,count", "Claude,Codex,tasks"):
        assert "seems to count the tasks" in refusal(read_outcomes, f"{header}\n{tally}")
    assert len(read_outcomes(f"a,b,seconds\n{tally}").a) == 4


def test_a_column_of_remarks_is_passed_over_and_named():
    outcomes = read_outcomes(table(id="1 2 3 4", name=TASKS, Claude=PASSES, Codex=PASSES, notes="_ timeout _ _"))
    assert (outcomes.names, outcomes.left_out, sum(outcomes.a)) == (("Claude", "Codex"), ("notes",), 3)


@pytest.mark.parametrize("header", ["task,Claude,cost,Codex,cost", "task,Claude,Claude time,Codex,Codex time"])
def test_each_system_may_have_a_column_of_its_own(header):
    assert read_outcomes(header + "\nsort,pass,0.4,fail,0.3" * 3).names == ("Claude", "Codex")


@pytest.mark.parametrize(
    "text",
    [
        "A: pass, pass, pass\nB: fail, fail, fail",
        "old = [1, 1, 1]\nnew = [0, 0, 1]",
        "A: 1, 1, 1\nB: 0, 0, 0\nC: 1, 0, 1",
        "Claude pass, pass, pass\nCodex fail, fail, fail",
        "Claude,pass,pass\nCodex,fail,fail",
        "pass,pass\nfail,fail",
        "t1,t2,t3\nA pass,pass,pass\nB fail,fail,fail",
        "agent,login,search\nClaude,1,1\nCodex,0,0",
        "model,login,search\nalpha,1,1\nbeta,0,0\ngamma,1,0",
        "Claude,1,1,0,1\nCodex,0,0,1,1\nJules,0,0,1,1",
    ],
)
def test_systems_in_rows_are_refused(text):
    assert "each task a line and each system a column" in refusal(read_outcomes, text)


@pytest.mark.parametrize("first", ["login,pas,fial", "login,pas,fail", "t1,xx,zz", "login,?,?"])
def test_a_mistyped_first_task_is_no_header(first):
    assert "line 1" in refusal(read_outcomes, f"{first}\nt2,pass,fail\nt3,pass,pass\nt4,fail,pass").lower()


@pytest.mark.parametrize("names", [("Trae", "Codex"), ("base", "fast"), ("pass_old", "pass_new"), ("v1", "v2")])
def test_headings_that_are_close_to_outcomes_are_headings(names):
    assert read_outcomes(f"task,{','.join(names)}\nx,pass,fail\ny,pass,pass").names == names


COUNTS = "task,samples,correct\nsort,10,3\nparse,10,0\nmerge,10,8\n"


@pytest.mark.parametrize(
    "last",
    [
        *(f"{name},30,11" for name in ("Sum", "Overall", "", "all tasks", "Gesamt", "Σ", "total:", "TOTAL (3)")),
        "Total,20,3",
        "Gesamt 2026,30,11",
        "Gesamt,30,11\nSchnitt,10,4",
        "Median,10,3",
        "Average,10,4",
        ",10,4",
        "total,30,11\nmean,10,4",
        "Subtotal,30,11\nsplit,10,1",
    ],
)
def test_a_summary_is_no_task(last):
    assert refusal(read_tasks, COUNTS + last).startswith("Line 5 sums up")


def test_a_total_is_found_in_other_places():
    assert "Line 2 sums up" in refusal(read_tasks, "task,n,c\nEverything,20,3\nx,10,3\ny,10,0")
    assert "Line 4 sums up" in refusal(read_tasks, "suite,task,n,c\nu1,x,9,3\nu1,y,9,4\nu1,Total,18,7\nu2,z,9,1")
    assert "Line 4 sums up" in refusal(read_tasks, "n,c\n10,3\n10,0\n20,3")
    assert "Line 4 sums up" in refusal(read_outcomes, "task,a,b\nx,pass,fail\ny,fail,fail\nSum,1,0")
    assert "Line 4 sums up" in refusal(read_outcomes, "task,a,b\nx,pass,fail\ny,fail,fail\nOverall,pass,fail")
    assert "Line 4 sums up" in refusal(read_outcomes, "task,old,new\nx,1,0\ny,1,1\nSum,2,1")
    counts = [{"samples": samples, "correct": correct} for samples, correct in ((5, 1), (5, 2), (10, 3))]
    assert len(read_tasks(json.dumps(counts))) == 3
    named = [{"task": name} | entry for name, entry in zip(("x", "y", "total"), counts, strict=True)]
    assert "Task 3 sums up" in refusal(read_tasks, json.dumps(named))


@pytest.mark.parametrize("name", ["mean", "average", "sum", "total", "all", "Mean", "subtotal"])
def test_a_task_may_have_a_summarys_name(name):
    assert len(read_tasks(f"{COUNTS}{name},10,7")) == 4
    assert len(read_tasks(f"task,level,n,c\nx,average,10,3\n{name},average,10,3\ny,average,10,3")) == 3
    assert len(read_outcomes(f"task,old,new\nx,pass,fail\ny,fail,fail\n{name},pass,fail").a) == 3


@given(st.lists(st.tuples(st.integers(5, 9), st.integers(0, 5)), min_size=2, max_size=6), st.text("abSΣ ", max_size=6))
def test_numbered_tasks_are_read_and_their_total_is_not(counts, name):
    text = "task,samples,correct\n" + "".join(f"t{at},{n},{c}\n" for at, (n, c) in enumerate(counts))
    assert [(task.samples, task.correct) for task in read_tasks(text)] == counts
    samples, correct = map(sum, zip(*counts, strict=True))
    assert "sums up" in refusal(read_tasks, f"{text}{name},{samples},{correct}")


@given(st.integers(0, 25), st.integers(0, 25), st.integers(0, 40))
def test_an_interval_that_contradicts_the_first_sentence_is_explained(a_only, b_only, same):
    assume(a_only + b_only + same)
    result = compare([1] * a_only + [0] * (b_only + same), [0] * a_only + [1] * b_only + [0] * same, resamples=400)
    if excludes_zero(result) != is_clear(result):
        assert "interval" in describe_comparison(result)[1]
        assert "McNemar" in describe_comparison(result)[1]


def test_a_small_lead_is_not_shown_as_none():
    assert "by 0.02 points" in describe_comparison(compare([1] + [0] * 4999, [0] * 5000, resamples=10))[0]
