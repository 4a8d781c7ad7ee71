"""The comment on a patch with no rival leads with what CI cannot tell."""

from dataclasses import replace

import pytest

from judge.report.markdown import render_markdown
from judge.report.text import render_text
from judge.types.verdict import Note
from tests.report import samples
from tests.report.rendered import Rendered

LONE = samples.lone()
(ROW,), (FIX,) = LONE.ranking, LONE.inputs
OTHER = {"as_wanted": (), "shows": "difference"}


def first_lines(verdict):
    return Rendered(render_markdown(verdict).partition("<details>")[0]).text


@pytest.mark.parametrize(
    ("changes", "kind", "values"),
    [
        ({}, "Fixed", "Before: 3600. After: 5400, as wanted."),
        (OTHER | {"outcomes": {"#102": "`3600`"}}, "Not fixed", "Wanted: 5400. Before: 3600. After: 3600."),
        (OTHER | {"outcomes": {"#102": "`90`"}}, "Not as wanted", "Wanted: 5400. Before: 3600. After: 90."),
        (OTHER | {"wanted": ""}, "The issue states no result", "Before: 3600. After: 5400."),
        (OTHER | {"wanted": "", "source": "varied"}, "Also changes", "Before: 3600. After: 5400."),
        (OTHER | {"outcomes": {}, "problem": "`NameError`"}, "Could not run", "Wanted: 5400. Why: NameError."),
    ],
)
def test_each_input_is_shown_with_its_values(changes, kind, values):
    verdict = replace(LONE, inputs=(replace(FIX, **changes),))
    for text in (first_lines(verdict), " ".join(render_text(verdict).split())):
        assert f"{kind}: parse('1h30m'), from the issue. {values}" in text


def test_a_clean_patch_gets_four_lines():
    assert len(list(filter(None, first_lines(LONE).split("\n")))) == 4


def test_what_the_verdict_could_not_see_comes_first_and_once():
    hidden = Note("red-base", "A failure on the base hides `parse`.", holds=True)
    capped, harmless = Note("capped", "Leaves the fault."), Note("flaky", "A flaky test.")
    row = replace(ROW, notes=(harmless, capped, hidden), gate=False, gate_state="pending")
    text = first_lines(replace(LONE, ranking=(row,), warnings=("There was no sandbox.",)))
    places = [text.index(words) for words in ("hides parse", "no sandbox", "Fixed:", "Leaves the fault")]
    assert places == sorted(places)
    assert text.count("hides parse") == text.count("Leaves the fault") == 1 and "flaky" not in text


def test_an_input_that_a_note_is_about_is_named_once():
    missed = replace(FIX, outcomes={"#102": "`90`"}, **OTHER)
    varied = replace(missed, input="`parse('')`", source="varied", wanted="")
    notes = (Note("capped", "Fails `parse('1h30m')`."), Note("side-effect", "`parse('')` gives `90`."))
    text = first_lines(replace(LONE, ranking=(replace(ROW, notes=notes),), inputs=(missed, varied)))
    assert text.count("parse('1h30m')") == text.count("parse('')") == 1
