"""The protocol against a real server. So small a model says nothing about accuracy, and nothing here asks."""

import os

import pytest

from judge.llm import ModelClient, consult
from judge.llm.budget import CallBudget
from tests.support.scorecards import card, sheet

pytestmark = pytest.mark.model


@pytest.fixture
def client():
    assert "TEST_MODEL_URL" in os.environ, "No model is running. Use `make test-model`."
    return ModelClient(os.environ["TEST_MODEL_URL"], os.environ["TEST_MODEL_NAME"], timeout=600, max_tokens=200)


def test_a_real_server_answers_and_counts_tokens(client):
    reply = client.ask([{"role": "user", "content": "Say hello."}])
    assert reply.text.strip()
    assert reply.tokens > 0


def test_a_real_server_takes_a_comparison(client):
    review = consult(
        CallBudget(client, 2),
        issue="size(-2) should be 2.",
        sheet=sheet(card("a"), card("b")),
        diffs={"a": "-return n\n+return abs(n)", "b": "-return n\n+return 0"},
    )
    # The model may fail to write JSON or to stop, but the exchange itself must not fail.
    assert review.comparisons or review.problems
    assert all("not in the form asked for" in problem or "cut short" in problem for problem in review.problems)
