import base64
from dataclasses import replace

import pytest

from judge.report.markdown import render_markdown
from judge.report.record import MARKER, read_record, record_comment, record_of
from judge.report.text import render_text
from judge.report.wording import headline
from judge.types.verdict import MatrixRow, Note, Standing
from tests.report import samples
from tests.report.rendered import Rendered

USUAL = samples.usual()
BEST, SECOND, FAILING, BROKEN = USUAL.ranking
HELD = (Note("changed-expectation", "Rewrites a test.", holds=True),)
JUDGE = (Note("changes-judge", "Edits the workflow.", holds=True),)
CAPPED = (Note("capped", "Fails a test."),)
CONFLICT = (Note("conflicts", "Resolve the conflict.", blocks=True),)
NAME = "#102 (`demo/parse-units`)"


@pytest.mark.parametrize("name", ["usual", "everything", "lone", "pile", "problem"])
def test_whole_reports(name, golden):
    verdict = getattr(samples, name)()
    golden(f"{name}.md", render_markdown(verdict))
    golden(f"{name}.txt", render_text(verdict))


def best(**changes):
    return {"ranking": (replace(BEST, **changes), SECOND)}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, f"Merge {NAME}."),
        ({"tied": ("#101", "#102")}, f"A tie between #101 and #102: merge {NAME}."),
        ({"confidence": "thin"}, f"Merge {NAME}, but check it first: the evidence is thin."),
        ({"ranking": (BEST,)}, f"{NAME} can be merged."),
        (best(gate=False, gate_state="pending"), f"{NAME} can be merged once a maintainer approves it."),
        (best(notes=HELD), f"{NAME} can be merged once a maintainer approves it."),
        (best(notes=HELD) | {"require_approval": False}, f"Merge {NAME}."),
        (best(notes=JUDGE) | {"require_approval": False}, f"{NAME} can be merged once a maintainer approves it."),
        (best(notes=HELD, gate=True, gate_state="success"), f"Merge {NAME}."),
        (best(notes=HELD, origin=replace(BEST.origin, approved_by="maintainer")), f"Merge {NAME}."),
        (best(gate=False, gate_state="failure"), f"Do not merge yet: {NAME} ranks first, but does not pass the gate."),
        ({"recommended": None, "ranking": (FAILING, BROKEN)}, "Merge none of these."),
        ({"recommended": None, "ranking": (FAILING,)}, "Do not merge #103 (`demo/rewrite`)."),
        ({"recommended": None, "ranking": (BROKEN,)}, "#104 (`demo/stale`) could not be judged."),
        ({"recommended": None, "ranking": (BROKEN, BROKEN)}, "None of these could be judged."),
        ({"ranking": (replace(BEST, notes=CAPPED),)}, f"{NAME} can be merged, after a look at what follows."),
        ({"ranking": (replace(BEST, cap=60),)}, f"Do not merge yet: something that ran speaks against {NAME}."),
        (
            best(notes=CONFLICT) | {"recommended": None, "best": "#102"},
            f"{NAME} is the best bet, but cannot be merged yet.",
        ),
        (
            {"undecided": True, "questions": samples.everything().questions},
            "Your answer decides which to merge. What should `parse('-5m')` give?",
        ),
        ({"recommended": None, "ranking": ()}, "There is nothing to judge."),
    ],
)
def test_the_first_two_lines_say_what_to_do(changes, expected):
    verdict = replace(USUAL, **changes)
    assert headline(verdict) == expected
    assert render_markdown(verdict).split("\n")[:3] == [MARKER, f"**{expected}**", verdict.justification]
    assert " ".join(render_text(verdict).split()).startswith(expected.replace("`", ""))


@pytest.mark.parametrize("changes", [{}, {"tied": ("hash-map", "nested-loops")}, {"recommended": None}])
def test_a_problem_has_no_talk_of_merging(changes):
    verdict = replace(samples.problem(), **changes)
    assert "merge" not in (Rendered(render_markdown(verdict)).text + render_text(verdict)).lower()


def test_what_holds_up_the_merge_is_not_folded():
    below = best(gate=False, gate_state="failure", gate_reason="Below the minimum.")
    for changes, sentence in ((best(notes=HELD), "rewrites a test."), (below, "Below the minimum.")):
        assert sentence in render_markdown(replace(USUAL, **changes)).partition("<details>")[0]


def crowd(size):
    rows = tuple(replace(SECOND, label=f"#{n}", rank=n, log="a line\n" * 100) for n in range(200, 200 + size))
    return replace(samples.everything(), ranking=(BEST, *rows))


@pytest.mark.parametrize("limit", [500, 2000, 10_000, 20_000, 30_000, 65_536])
def test_a_long_verdict_is_shortened_by_sections(limit):
    body = render_markdown(crowd(50), limit=limit, full_url="https://example.com/runs/1")
    page = Rendered(body)
    assert len(body) <= limit
    assert page.text.strip().startswith("Merge #102")
    assert "Shortened to fit" in page.text
    assert "(https://example.com/runs/1)" in body
    if limit == 2000:
        assert read_record(body) == replace(record_of(crowd(50)), entries=())
    if limit >= 30_000:
        assert read_record(body) == record_of(crowd(50))
        assert "#249" in page.text


def test_a_verdict_that_fits_is_not_shortened():
    whole = render_markdown(USUAL)
    assert render_markdown(USUAL, limit=len(whole)) == whole
    assert "Shortened" in render_markdown(USUAL, limit=len(whole) - 1)


def test_the_matrix_is_bounded_and_keeps_the_tests_that_tell_candidates_apart():
    alike = [MatrixRow(test=f"test_{n}", author="#101", passed_by=("#101", "#102")) for n in range(500)]
    body = render_markdown(replace(USUAL, matrix=(*alike, USUAL.matrix[1])))
    assert body.index("test_negative") < body.index("test_0")
    assert "493 more tests" in body


def test_rivals_versions_of_one_test_share_a_line():
    twice = tuple(replace(USUAL.matrix[0], author=author) for author in ("#101", "#102"))
    assert "| `test_mixed_units` | ✓ own | ✓ own | ✓ |\n\n" in render_markdown(replace(USUAL, matrix=twice))


def test_a_long_label_is_never_cut_in_the_terminal():
    label = "agent/" + "a-long-name-" * 12
    text = render_text(replace(USUAL, ranking=(replace(BEST, label=label, standing=Standing.FAILING),)))
    assert any(label in line and "95.0" in line and "40/40" in line for line in text.splitlines())
    assert "Passes both new tests" in text


def test_the_record_survives_githubs_line_ends_and_additions():
    body = render_markdown(USUAL).replace("\n", "\r\n") + "<!-- more -->"
    assert read_record(body) == record_of(USUAL)


@pytest.mark.parametrize(
    "body",
    [
        "",
        MARKER,
        f"Quoting:\n{render_markdown(USUAL)}",
        f"{MARKER}\n<!-- agent-pr-judge:record abc -->",
        f"{MARKER}\n<!-- agent-pr-judge:record {base64.b64encode(b'[1]').decode()} -->",
        f"{MARKER}\n{record_comment(replace(record_of(USUAL), version=2))}",
    ],
    ids=["empty", "marker only", "quoted", "not base64", "not a record", "newer"],
)
def test_what_is_not_a_record_reads_as_none(body):
    assert read_record(body) is None


def test_on_its_own_pull_request_the_note_for_the_agent_comes_first():
    verdict = samples.everything()
    own, others = (render_markdown(verdict, reader=label) for label in ("#101", "#102"))
    assert own.index("expected: `-300`") < own.index("Merge #102") < own.index("<details>")
    assert others.index("expected: `-300`") > others.index("<details>")


def test_a_changed_line_links_to_its_commit():
    verdict = samples.everything()
    rows = [replace(row, origin=replace(row.origin, url="https://example.com/a/b/pull/1")) for row in verdict.ranking]
    link = f"[`duration.py:18`](https://example.com/a/b/blob/{rows[0].origin.commit}/duration.py#L18)"
    assert link in render_markdown(replace(verdict, ranking=tuple(rows)))
