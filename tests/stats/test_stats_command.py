import hashlib
import json
from pathlib import Path

import pytest

CANONICAL = '{"a":[true,true,false],"b":[false,true,false]}'


def on_file(judge, content, *arguments):
    Path("input").write_bytes(content if isinstance(content, bytes) else content.encode())
    return judge("stats", arguments[0], "input", *arguments[1:])


@pytest.mark.parametrize(
    "content",
    [
        CANONICAL,
        f"```json\n{CANONICAL}\n```\n",
        "id,,old,new\n1,,1,0\n2,,1,1\n3,,0,0\n",
        '\ufeff{"B": [0, 1, 0],\r\n "A": [1, 1, 0], "note": "x"}',
        "a,b\ntrue,false\ntrue,true\nfalse,false",
        "\ufeffTask;B;A\r\n1;FALSE;TRUE\r\n2;TRUE;TRUE\r\n3;FALSE;FALSE\r\n;;\r\n",
        'Results, March\n\ntask\told\tnew\n"x, y"\t Pass \tfail\n\nz\tyes\t1.0\nw\t0\tNo\n',
        "sep=;\nid;old;new\n0;1;0\n1;1;1\n2;0;0\n",
        ",old,new\r0,True,False\r1,True,True\r2,False,False\r",
        "1,0\n1,1\n0,0\n",
    ],
)
def test_every_way_of_saving_outcomes_gives_one_receipt(judge, content):
    status, output, _ = on_file(judge, content, "compare", "--json", "--seed", 4, "--resamples", 500)
    receipt = json.loads(output)
    assert status == 0
    assert receipt["digest"] == f"sha256:{hashlib.sha256(CANONICAL.encode()).hexdigest()}"
    expected = {"delta": 1 / 3, "ci_low": 0, "ci_high": 1, "confidence": 0.95, "resamples": 500, "n": 3, "seed": 4}
    assert {name: receipt[name] for name in expected} == expected


def test_two_of_many_columns_are_chosen_by_name(judge):
    table = "task,one,two,three\n" + "x,1,1,0\n" * 12
    assert "name them with `columns`" in on_file(judge, table, "compare")[2]
    output = on_file(judge, table, "compare", "--columns", "Three", "one")[1]
    assert output.startswith("one is ahead of Three by 100.0 points, more than luck explains.")
    assert "these tasks only" in output


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "empty below its header"),
        ('{"a": [], "b": []}', "`a` is empty"),
        ('{"a": [true], "b": [null]}', "`b[0]` is `null`"),
        ('{"a": [true, 0.5], "b": [true, true]}', "`a[1]` is `0.5`"),
        ('{"a": [true]}', "`b` is missing"),
        ('{"a": [true], "A": [false], "b": [true]}', "`a` is given twice"),
        ('{"a": [true,]}', "Line 1, column"),
        (f"// mine\n{CANONICAL}", "Line 1, column 1 is not valid JSON"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        ("a,b\n1,0\n1,\n", "Line 3, column `b` is empty"),
        ("tru,false\ntrue,true\ntrue,false\n", "Line 1, column `a` is `tru`"),
        ("old,new\nmaybe,maybe\n1,0\n", "Line 2, column `old` is `maybe`"),
        ("task,a,b\nx,1,0\nTotal,1,0\n", "Line 3 sums up"),
        ("task,a,b\nx,1,1,0\n", "Line 2 has more cells"),
        ("a,b\n1,0\n".encode("utf-16"), "not UTF-8"),
        ("task,a,b\ncafé,1,0\n".encode("cp1252"), "choose the format CSV UTF-8"),
    ],
)
def test_bad_outcomes_get_a_message_that_names_the_place(judge, content, message):
    status, output, errors = on_file(judge, content, "compare")
    assert (status, output) == (2, "")
    assert message in errors


def test_pass_at_k_of_one_task(judge):
    arguments = ("stats", "pass-at-k", "--samples", 10, "--correct", 3, "--k", 2)
    assert json.loads(judge(*arguments, "--json")[1])["pass_at_k"] == 8 / 15
    assert judge(*arguments)[1].startswith("pass@2 = 0.533333\n")
    assert judge(*arguments, "--format", "markdown")[1].startswith("`pass@2` = 0.533333\n\n")
    assert "both `--samples` and `--correct`" in judge("stats", "pass-at-k", "--samples", 10, "--k", 2)[2]


@pytest.mark.parametrize(
    "content",
    [
        '[{"samples": 4, "correct": 1}, {"samples": 2, "correct": 2}]',
        '{"tasks": [{"Samples": 4.0, "correct": "1"}, {"samples": 2, "correct": 2}]}',
        "A title\nTask;Correct;Samples\nx;1;4,0\ny;2;2\n",
        "n,c\n4,1\n2,2",
    ],
)
def test_pass_at_k_over_a_file(judge, content):
    receipt = json.loads(on_file(judge, content, "pass-at-k", "--k", 2, "--json")[1])
    assert (receipt["pass_at_k"], receipt["n"], receipt["samples"]) == (0.75, 2, 6)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("samples,correct\n9,1\n2,1\n", "In `input`: Line 3: `k` is `3`"),
        ("samples;correct\n1.000;1\n", "Line 2: `samples` is `1.000`"),
        ('[{"samples": 4}]', "Task 1 needs both"),
        ("[]", "is empty"),
        ("4,1\n", "No row has the headings"),
    ],
)
def test_bad_tasks_get_a_message_that_names_the_place(judge, content, message):
    status, _, errors = on_file(judge, content, "pass-at-k", "--k", 3)
    assert status == 2
    assert message in errors
