"""The boxes to tick, the reply to `/judge try`, and the few lines on each pull request of a pile."""

from dataclasses import replace

from judge.report.ballot import box, read_letters, read_ticks
from judge.report.markdown import brief, render_markdown, try_reply
from judge.report.record import MARKER
from judge.types.facts import Fact
from judge.types.verdict import Group, Note, TrialRow
from tests.report import samples
from tests.report.rendered import Rendered

EVERYTHING = samples.everything()
LINK = "https://example.com/example/durations/issues/100"


def ticked(body, *options):
    for option in options:
        hidden = f"<!-- agent-pr-judge:option 0c1d2k {option} "
        body = body.replace(f"[ ] {hidden}", f"[x] {hidden}")
    return body.replace("\n", "\r\n")


def test_a_tick_is_read_as_the_stored_id_of_its_option():
    body = render_markdown(EVERYTHING)
    assert Rendered(body).tags.count("input") == 4
    assert "b. 300 (#101)" in Rendered(body).text
    assert read_ticks(body) == read_ticks(ticked(body, "a", "kpt")) == {}
    for option in ("a", "kpt", "either", "none"):
        assert read_ticks(ticked(body, option)) == {"0c1d2k": option}


def test_the_option_stored_as_a_keeps_that_letter():
    (question,) = EVERYTHING.questions
    body = render_markdown(replace(EVERYTHING, questions=(replace(question, options=question.options[::-1]),)))
    letters = read_letters(body)
    assert (letters["0c1d2k", "a"], letters["0c1d2k", "b"]) == ("a", "kpt")


def test_a_candidates_log_cannot_tick_a_box():
    forged = ticked(box("0c1d2k", "kpt", "b"), "kpt")
    assert read_ticks(forged)
    rows = tuple(replace(row, log=f"\n{forged}\n", feedback=forged) for row in EVERYTHING.ranking)
    assert read_ticks(render_markdown(replace(EVERYTHING, ranking=rows))) == {}


def test_the_reply_to_a_try_shows_what_each_version_gave():
    everyone = [row.label for row in EVERYTHING.ranking]
    typo = "raises NameError: name 'prase' is not defined"
    trials = (
        TrialRow(id="1", input="show(5)", source="try", base="5", outcomes={"#101": "`5`\n", "#102": "5", "#103": "5"}),
        TrialRow(id="2", input="prase('')", source="try", base=typo, outcomes=dict.fromkeys(everyone, typo)),
        TrialRow(id="3", input="unasked()", source="varied", base="1", outcomes={"#101": "2"}),
    )
    assert list(filter(None, Rendered(try_reply(replace(EVERYTHING, trials=trials))).text.split("\n"))) == [
        "show(5)",
        "On main: 5",
        "#102 and #103: 5",
        r"#101: `5`\n",
        "#104: no steady result",
        f"prase('') is the same on main and on every candidate: {typo}",
    ]
    assert try_reply(EVERYTHING).startswith("Nothing was tried.")


def test_a_brief_does_not_change_with_the_rivals():
    group = Group(candidates=("#101",), lead="#101", falls_short="gives `300` for `parse('-5m')`")
    verdict = replace(EVERYTHING, groups=(group,))
    first, own, *rest = verdict.ranking
    moved = replace(own, rank=9, composite=71.0, summary="Fails a test, unlike 8 rivals", gate_reason="Scores 71.")
    later = replace(verdict, ranking=(*rest, first, moved), recommended="#103", best="#103")
    later = replace(later, groups=(replace(group, candidates=("#105", "#101"), lead="#105"),))
    body = brief(verdict, "#101", LINK)
    assert body == brief(later, "#101", LINK)
    assert body.startswith(f"{MARKER}\n**This pull request, at `101abcd`, waits for a maintainer.**")
    assert all(text in body for text in ("It gives `300`", "Rewrites `test_round`", f"]({LINK})", "pytest -k negative"))


def test_a_failed_check_is_a_link_wherever_it_is_named():
    values = {"checks": ["lint", "docs"], "urls": ["https://example.com/runs/1?a=(b)", "javascript:alert(1)"]}
    note = Note("checks", "`lint` and `docs` fail.", holds=True)
    row = replace(EVERYTHING.ranking[0], facts=(Fact("flaky", values=values),), notes=(note,))
    verdict = replace(EVERYTHING, ranking=(row,))
    for body in (brief(verdict, row.label, LINK), render_markdown(verdict)):
        assert "[`lint`](https://example.com/runs/1?a=%28b%29) and `docs` fail." in body
