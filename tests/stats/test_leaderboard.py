import json
import math
import random
from dataclasses import replace
from pathlib import Path

import choix
import numpy as np
import pytest

from judge.files import verdict_json
from judge.report.markdown import render_markdown
from judge.report.record import Entry, Record
from judge.stats import pages
from judge.stats.contests import agent_of
from judge.stats.leaderboard import Share, build
from judge.types.verdict import Standing
from tests.report import samples
from tests.report.rendered import Rendered
from tests.support.github import ACTIONS_BOT, StandIn


def contest(issue, *places, **fields):
    """`places` are authors, best first: `a=b` share a rank, and a name in capitals is failing."""
    entries = []
    for place in places:
        rank = len(entries) + 1
        for author in place.split("="):
            number = 100 * (issue or 0) + len(entries)
            standing = Standing.FAILING if author.isupper() else Standing.ELIGIBLE
            entries.append(Entry(label=f"#{number}", number=number, rank=rank, standing=standing, author=author))
    best = entries[0].label if entries[0].standing is Standing.ELIGIBLE else None
    fields = {"kind": "issue", "problem": "A bug", "repository": "o/r"} | fields
    return Record(issue=issue, recommended=best, entries=tuple(entries), **fields)


def agents(board):
    return {agent.name: agent for agent in board.agents}


SEASON = [contest(1, "a", "b", "B"), contest(2, "a=b", "C"), contest(3, "b", "A"), contest(4, "A", "B", "B", "B")]


def test_nobody_wins_where_the_best_bet_is_failing():
    board = build([replace(contest(1, "a", "B"), recommended=None), contest(2, "a", "b")], {})
    assert (agents(board)["a"].wins, agents(board)["a"].contests) == (1, 2)


def test_the_figures_of_a_small_season():
    board = build([*SEASON, contest(5, "C")], {}, {"o/r": {100, 201, 301, 400}})
    a, b, c = (agents(board)[name] for name in "abc")
    assert (board.contests, board.lone) == (4, 1)
    assert (a.contests, a.attempts, a.eligible_rate, a.wins, a.ties, a.pass_at_k) == (4, 4, 0.5, 1, 1, {})
    assert (b.attempts, b.eligible_rate, b.repeated, b.pass_at_k) == (7, 3 / 7, 2, {1: 0.25, 2: 0.5})
    assert (c.contests, c.wins) == (1, 0)
    assert (board.followed, a.merged, b.merged) == (Share(2, 3), Share(1, 2), Share(0, 1))
    pair = next(pair for pair in board.comparisons if {pair.a_name, pair.b_name} == {"a", "b"})
    assert (pair.n, pair.a_only, pair.b_only) == (4, 1, 1)
    assert build(SEASON[::-1], {}) == build(SEASON, {})


def test_a_contest_judged_again_counts_once():
    first, latest = contest(1, "a", "b", "c", judged_at="2026-01-01"), contest(1, "b", "a", "c", judged_at="2026-01-02")
    after_closing = contest(1, "a", "b", judged_at="2026-01-03")
    board = build([latest, after_closing, first, latest], {})
    assert (board.contests, board.repeats) == (1, 3)
    assert [agent.name for agent in board.agents] == ["b", "a", "c"]


def test_local_contests_are_told_apart_without_an_issue():
    def local(base, *heads, problem="A bug"):
        entries = tuple(Entry(label=head[0], commit=head, rank=1, standing=Standing.ELIGIBLE) for head in heads)
        return Record(kind="branches", problem=problem, base_commit=base, entries=entries)

    first = local("1", "a1", "b1")
    same = [local("1", "a2", "b2"), local("2", "a1", "b1")]  # after a push; after the base moved
    other = [local("1", "c1", "d1"), local("2", "a2", "b2"), local("1", "a2", "b2", problem="Another")]
    assert [build([first, record], {}).contests for record in same + other] == [1, 1, 2, 2, 2]


@pytest.mark.parametrize(
    ("author", "branch", "expected"),
    [
        ("Some-Agent[bot]", "fix-1", "some-agent"),
        ("maintainer", "codex/fix-parser", "codex"),
        ("", "origin/night/fix", "night"),
        ("Runner[bot]", "codex/x", "Ours"),
        ("maintainer", "Lab/x", "Lab"),
    ],
)
def test_who_an_attempt_belongs_to(author, branch, expected):
    entry = Entry(label="#1", rank=1, standing=Standing.ELIGIBLE, author=author, branch=branch)
    assert agent_of(entry, {"runner": "Ours", "lab/": "Lab"}) == expected


def test_one_persons_branches_are_told_apart_by_prefix():
    record = contest(1, "me", "me", "me")
    entries = (replace(e, branch=name) for e, name in zip(record.entries, ("fast/x", "slow/x", "x"), strict=True))
    assert list(agents(build([replace(record, entries=tuple(entries))], {}))) == ["fast", "slow", "me"]


def season(generator, strengths, contests, size):
    for issue in range(contests):
        present = generator.sample(sorted(strengths), size)
        # With Gumbel noise, every pair's order follows the Bradley-Terry model.
        present.sort(key=lambda name: math.log(-math.log(generator.random())) - strengths[name])
        yield contest(issue, *present)


def test_ratings_agree_with_choix():
    records = list(season(random.Random(1), {"a": 1, "b": 0, "c": -0.3, "d": -0.7}, 2000, 2))
    games = [tuple("abcd".index(entry.author) for entry in record.entries) for record in records]
    expected = 1500 + 400 / math.log(10) * choix.opt_pairwise(4, games, alpha=0.5)
    rated = agents(build(records, {}))
    assert np.allclose([rated[name].rating.value for name in "abcd"], expected, atol=0.6)


def test_rating_intervals_cover_as_the_manual_says(monkeypatch):
    monkeypatch.setattr("judge.stats.leaderboard.MOST_COMPARED", 0)
    generator = random.Random(2)
    strengths = {"a": 0.8, "b": 0.4, "c": 0, "d": -0.4, "e": -0.8}
    hits = [
        agent.rating.low <= 1500 + 400 / math.log(10) * strengths[agent.name] <= agent.rating.high
        for _ in range(200)
        for agent in build(list(season(generator, strengths, 40, 4)), {}).agents
    ]
    assert round(100 * sum(hits) / len(hits)) == 96


@pytest.mark.parametrize(
    ("records", "headline"),
    [
        ([], "No two agents have met in a contest yet."),
        ([contest(1, "a", "a")], "No two agents have met in a contest yet."),
        ([contest(1, "a=b")], "a and b are level."),
        ([contest(n, "a", "b") for n in range(3)], "a leads, but its lead over b could be luck."),
        ([contest(n, "a", "b") for n in range(12)], "a leads, and beats b by more than luck explains."),
        (
            [contest(n, *("bac" if n < 5 else "acb" if n < 8 else "cab")) for n in range(10)],
            "Ratings and wins disagree: a has the highest rating, but b won more contests (5 of 10, against 3 of 10).",
        ),
        (
            [contest(n, *("ba" if n < 1 else "ac" if n < 12 else "cb")) for n in range(18)],
            "Ratings and wins disagree: a has the highest rating, but b came first more often where the two met",
        ),
    ],
)
def test_the_headline_says_whether_the_lead_is_luck(records, headline):
    board = build(records, {})
    assert " ".join(pages.render_text(board).split()).startswith(headline)
    assert headline in Rendered(pages.render_markdown(board)).text
    assert headline in pages.render_html(board).replace("<code>", "").replace("</code>", "")


def test_names_stay_text():
    name = "<img src=x> | `@name` [x](y) ##[error]"
    board = build(SEASON, {"a": name})
    page = Rendered(pages.render_markdown(board))
    assert page.structure == Rendered(pages.render_markdown(build(SEASON, {}))).structure
    assert "@name" not in page.prose
    assert "<img" not in pages.render_html(board)
    assert "##[" not in pages.render_text(board)


def verdict(issue):
    usual = samples.usual()
    rows = (replace(row, origin=replace(row.origin, author=f"agent-{row.rank}[bot]")) for row in usual.ranking)
    return replace(usual, ranking=tuple(rows), subject=replace(usual.subject, issue=issue, repository="octo/demo"))


def test_saved_verdicts_and_the_settings_file(judge):
    Path("saved").mkdir()
    for issue in (1, 2):
        Path(f"saved/{issue}.json").write_text(verdict_json(verdict(issue)))
    Path(".github").mkdir()
    Path(".github/agent-pr-judge.yml").write_text("agents:\n  agent-1: First\n")
    board = json.loads(judge("leaderboard", "saved", "saved/1.json", "--json")[1])
    assert (board["contests"], board["repeats"], board["followed"]) == (2, 1, None)
    assert (board["agents"][0]["name"], board["agents"][0]["wins"]) == ("First", 2)
    assert judge("leaderboard", "saved", "--agents", "demo/parse=Parser")[1].startswith("Parser leads")
    assert "<circle" in judge("leaderboard", "saved", "--format", "html")[1]
    Path("saved/other.json").write_text("{}")
    status, _, errors = judge("leaderboard", "saved")
    assert status == 2
    assert "`saved/other.json` is not a verdict" in errors


def test_history_comes_from_the_judges_own_comments(judge, tmp_path, monkeypatch):
    with StandIn(tmp_path / "github") as github:
        github.repo.commit({"app.py": ""})
        for name, value in github.environment().items():
            monkeypatch.setenv(name, value)
        github.issue(1)
        github.pull(102, "fix", state="MERGED")
        for number in (1, 102):
            github.comment(number, ACTIONS_BOT, render_markdown(verdict(1)))
        github.comment(1, "stranger", render_markdown(verdict(2)))
        board = json.loads(judge("leaderboard", "--repository", "Octo/Demo", "--json")[1])
        assert not github.writes()
    assert (board["contests"], board["repeats"], board["followed"]) == (1, 0, {"count": 1, "of": 1})
