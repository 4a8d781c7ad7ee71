import pytest

from judge.errors import JudgeError
from judge.github.history import PastVerdict, read_history
from judge.report.record import MARKER
from tests.support.github import ACTIONS_BOT


@pytest.fixture(autouse=True)
def credentials(hub, monkeypatch):
    for name, value in hub.environment().items():
        monkeypatch.setenv(name, value)
    hub.issue(1)


def test_reads_every_page_of_comments_and_merged_pull_requests(hub):
    for number in range(2, 125):
        hub.pull(number, f"fix-{number}", state="CLOSED" if number == 2 else "MERGED")
    hub.comment(1, ACTIONS_BOT, f"{MARKER}\nold")
    for _ in range(110):
        hub.comment(1, None, "Me too")
    hub.comment(3, ACTIONS_BOT, f"{MARKER}\nnew")
    merged = frozenset(range(3, 125))
    assert list(read_history(hub.name)) == [PastVerdict(f"{MARKER}\n{age}", merged) for age in ("new", "old")]


def test_needs_both_the_marker_and_a_trusted_author(hub, monkeypatch):
    hub.viewer = "reader"
    for author in ("stranger", "triager", "agent[bot]", None, "colleague", "reader", "our-app[bot]"):
        hub.comment(1, author, f"{MARKER}\n{author}")
    hub.comment(1, ACTIONS_BOT, f"> {MARKER}\nquoted")
    monkeypatch.setenv("JUDGE_COMMENT_AUTHORS", "Our-App[bot]")
    assert {past.body.split()[-1] for past in read_history(hub.name)} == {"colleague", "reader", "our-app[bot]"}


def test_an_unknown_repository_is_a_message():
    with pytest.raises(JudgeError, match="does not exist"):
        list(read_history("octo/other"))
