from dataclasses import replace

import pytest

from judge.llm import consult, open_client
from judge.llm.budget import CallBudget
from judge.settings.ranking import METHODS, RankSettings
from judge.types.contest import Origin
from judge.types.verdict import Comparison, MatrixRow, Note, Score
from tests.support.model_server import Raw, answer, prefers
from tests.support.scorecards import card, judged, ranks, sheet

DIFFS = {
    "agent/first": "def size(n): return n",
    "agent/second": "def size(n): return abs(n)",
    "agent/third": "def size(n): return max(n, 0)",
}
CARDS = [card(label, fingerprint=label[-3:]) for label in DIFFS]


@pytest.fixture
def review(server):
    def ask(cards=CARDS, cache_dir="", matrix=(), diffs=DIFFS, max_calls=24):
        client = open_client(RankSettings(llm_url=server.url, llm_model="small"), str(cache_dir))
        issue = "size() should give the magnitude"
        return consult(CallBudget(client, max_calls), issue=issue, sheet=sheet(*cards, matrix=matrix), diffs=diffs)

    return ask


def test_a_preference_counts_when_both_orders_agree(server, review):
    server.script = prefers("abs")
    result = review()
    assert (result.model, result.calls, result.tokens, result.problems) == ("small", 6, 600, ())
    assert Comparison(
        first="agent/second", second="agent/first", winner="agent/second", reason="It handles more cases."
    ) in (result.comparisons)
    assert ranks(judged(*CARDS, review=result, scoring="elo")) == {
        "agent/second": 1,
        "agent/first": 2,
        "agent/third": 2,
    }


@pytest.mark.parametrize("letter", "AB")
def test_a_model_that_always_gives_one_letter_changes_no_rank(server, review, letter):
    server.script = lambda question: answer(letter)
    cards = [card("agent/first", (4, 5, 5, 5, 5)), card("agent/second"), card("agent/third")]
    result = review(cards)
    assert [entry.winner for entry in result.comparisons] == [None] * 3
    for method in METHODS:
        assert judged(*cards, review=result, scoring=method).ranking == judged(*cards, scoring=method).ranking


def test_the_model_sees_evidence_but_no_names(server, review):
    origin = Origin(author="famous-agent", title="The perfect fix", branch="agent/branch")
    scores = [Score(5, "Better than `agent/second`.")] * 5
    note = Note("copy", "Like `agent/third`.")
    cards = [card(label, scores, origin=origin, notes=(note,), summary="Beats `agent/first`") for label in DIFFS]
    matrix = (
        MatrixRow(test="test_zero", author="agent/first", passed_by=("agent/first",), failed_by=("agent/third",)),
    )
    review(cards, matrix=matrix)
    seen = "\n".join(question.text for question in server.questions)
    assert all(fact in seen for fact in ("magnitude", "abs(n)", "Passes test_zero", "Fails test_zero"))
    assert not any(name in seen for name in ("agent", "perfect"))


def test_labels_and_order_change_no_question(server, review):
    review()
    new = dict(zip(DIFFS, ["z", "y", "x"], strict=True))
    cards = [replace(entry, label=new[entry.label]) for entry in reversed(CARDS)]
    review(cards, diffs={new[label]: diff for label, diff in DIFFS.items()})
    asked = [question.text for question in server.questions]
    assert asked[:6] == asked[6:]


def test_only_eligible_and_distinct_changes_are_compared(server, review):
    cards = [
        card("agent/first", fingerprint="f"),
        card("agent/second", fingerprint="f"),
        card("agent/third", standing="failing"),
    ]
    assert review(cards).comparisons == ()
    assert server.questions == []


@pytest.mark.parametrize(
    "reply",
    [
        '```json\n{"winner": "Tie", "reason": "Alike."}\n```',
        '<think>Is it {"winner": "A"}?</think>\nSo: {"winner": " tie", "reason": "Alike.\\n"}',
    ],
)
def test_replies_as_models_really_write_them(server, review, reply):
    server.script = lambda question: reply
    assert [(entry.winner, entry.reason) for entry in review(CARDS[:2]).comparisons] == [(None, "Alike.")]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Raw(500), "the endpoint answered with HTTP 500"),
        ("A is better", "the reply was not in the form asked for"),
        (answer("C"), "the reply was not in the form asked for"),
        (answer("A") + answer("B"), "the reply was not in the form asked for"),
    ],
)
def test_a_lost_call_costs_one_pair_and_is_asked_again_next_time(server, review, tmp_path, reply, cause):
    server.script = lambda question: reply if len(server.questions) == 2 else answer("tie")
    first = review(cache_dir=tmp_path)
    assert (len(first.comparisons), first.problems) == (2, (f"Lost 1 call to the model: {cause}.",))
    second = review(cache_dir=tmp_path)
    assert (len(second.comparisons), second.problems, second.calls, second.tokens) == (3, (), 1, 100)


def test_an_endpoint_that_is_down_is_left_alone(server, review):
    server.script = lambda question: Raw(500)
    result = review()
    assert len(server.questions) == 3
    assert "asked nothing more" in result.problems[1]


@pytest.mark.parametrize("limit", range(1, 6))
def test_calls_never_pass_the_cap(server, review, limit):
    result = review(max_calls=limit)
    assert result.calls == len(server.questions) <= limit
    assert bool(result.comparisons) == (limit > 1)
    assert "`llm-max-calls` left" in result.problems[-1]


def test_under_the_cap_pairs_that_the_tests_leave_open_go_first(review):
    cards = [card("agent/first", behaviour=("x",)), *CARDS[1:]]
    [only] = review(cards, max_calls=2).comparisons
    assert {only.first, only.second} == {"agent/second", "agent/third"}


def test_a_long_diff_is_cut_and_the_review_says_so(server, review):
    result = review(diffs=DIFFS | {"agent/first": "x" * 1_000_000})
    assert max(len(question.text) for question in server.questions) < 30_000
    assert result.problems == ("The model saw only the first 24,000 characters of `agent/first`.",)
