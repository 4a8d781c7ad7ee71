"""Many rivals in few lines, and what to do with each group."""

import base64
import json
import re
import subprocess
import zlib
from dataclasses import replace

import pytest

from judge.report.markdown import render_markdown
from judge.report.pile import closings, worth_of_agreement
from judge.report.record import MARKER, read_record, record_of
from judge.report.text import render_text
from judge.types.verdict import Standing
from tests.report import samples
from tests.report.rendered import Rendered

PILE = samples.pile()


def unfolded(body):
    return [line for line in re.sub(r"(?s)<details>.*?</details>", "", body).split("\n") if line]


@pytest.mark.parametrize("sizes", [(3, 27, 9, 4, 3, 1, 1), (48,), (1,) * 48], ids=["some", "one", "all"])
def test_fifty_pull_requests_fit_a_screen_however_many_groups_they_form(sizes):
    verdict = samples.pile(sizes)
    body = render_markdown(verdict, limit=65_536)
    assert len(body) <= 20_000 and len(unfolded(body)) <= 25
    assert all(row.label in body for row in verdict.ranking)
    assert read_record(body) == record_of(verdict)


def test_a_packed_record_is_still_json_in_base64_and_cannot_fill_the_memory():
    fields = json.loads(base64.b64decode(re.search(r"record (\S+)", render_markdown(PILE))[1]))
    assert (fields["recommended"], fields["entries"]) == ("#3600", [])
    for packed in (zlib.compress(b"[" + b" " * 5_000_000 + b"]"), b"not zlib"):
        text = json.dumps(fields | {"packed_entries": base64.b64encode(packed).decode()})
        assert (
            read_record(f"{MARKER}\n<!-- agent-pr-judge:record {base64.b64encode(text.encode()).decode()} -->") is None
        )


def test_the_closing_lines_close_everyone_but_the_best_and_run_nothing_else(tmp_path):
    trap = "gives `'; touch a; '` for `$(touch b)`, @name"
    verdict = replace(PILE, groups=(PILE.groups[0], *(replace(each, falls_short=trap) for each in PILE.groups[1:])))
    commands = re.findall(r"(?m)^.*gh pr close.*$", render_markdown(verdict))
    script = "\n".join(['gh() { printf "%s\\t" "$@"; echo; }', *commands])
    done = subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    calls = [line.split("\t") for line in done.stdout.splitlines()]
    said = {int(call[2]): call[6] for call in calls}
    assert sorted(said) == list(range(3601, 3648)) and not list(tmp_path.iterdir())
    assert "You had it first" in said[3601] and "behaves the same" in said[3602]
    assert said[3647].endswith("#3600, because this change gives `'; touch a; '` for `$(touch b)`, `@name.`")


def test_a_group_whose_lead_passes_the_gate_names_its_members_that_do_not():
    first, second, *rest = PILE.ranking
    body = render_markdown(replace(PILE, ranking=(first, replace(second, gate=False), *rest)))
    assert "The gate stops #3601." in body and "The gate stops" not in render_markdown(PILE)


def test_nobody_is_closed_when_nobody_is_picked():
    assert closings(replace(PILE, best=None, recommended=None)) == []


@pytest.mark.parametrize(
    ("changes", "worth"),
    [
        ({}, "They give the stated result for 1 input"),
        ({"as_wanted": ()}, "none gives the stated result"),
        ({"source": "test"}, "they may all be wrong in one way"),
    ],
)
def test_rivals_that_all_behave_alike_are_worth_what_was_stated(changes, worth):
    verdict = samples.pile((6,))
    verdict = replace(verdict, inputs=(replace(verdict.inputs[0], **{"source": "example"} | changes),))
    assert worth in render_markdown(verdict).split("\n")[3]
    assert worth in " ".join(render_text(verdict).split())
    assert worth_of_agreement(PILE) == ""


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ({}, {"standing": Standing.FAILING}, "a test or check fails with it"),
        ({"acceptance_passed": 1}, {}, "it meets fewer of your answers"),
        ({}, {"demotion": 1}, "it is marked down"),
        ({"behaviour": ("a", "b")}, {"behaviour": ("a",)}, "#102 passes every test that it passes, and more"),
    ],
)
def test_the_ranking_says_why_a_higher_score_stands_lower(first, second, cause):
    verdict = samples.usual()
    rows = (replace(verdict.ranking[0], composite=80, **first), replace(verdict.ranking[1], **second))
    for render in (render_markdown, render_text):
        assert f"Below #102 despite its score: {cause}" in " ".join(render(replace(verdict, ranking=rows)).split())
        assert "despite" not in render(verdict)


def test_no_test_is_printed_twice():
    verdict = samples.usual()
    test = "```\ndef test_sign():\n    assert parse('-1s') == -1\n```"
    rows = [
        replace(row, feedback=f"Got: `{got}`.\n\n{test}") for row, got in zip(verdict.ranking[1:], "112", strict=True)
    ]
    for reader in ("", "#103"):
        text = Rendered(render_markdown(replace(verdict, ranking=(verdict.ranking[0], *rows)), reader=reader)).text
        assert text.count("def test_sign") == 1 and "Got: `2`" in text
