"""The Action has no checkout to borrow from, so all that a run's `.git` holds must be fetched."""

from tests.support.github import events


def test_a_run_has_the_bases_tags_and_no_remote(hub, act):
    hub.repo.commit({"a.txt": "1\n"})
    hub.repo.git("tag", "-a", "-m", "One", "v1")
    hub.repo.commit({"b.txt": "1\n"})
    hub.repo.git("tag", "light")
    hub.pull(2, "change", {"a.txt": "2\n"})
    hub.repo.git("tag", "theirs", hub.items[2].head)
    check = 'git describe && test "$(git tag | xargs)" = "light v1" && test -z "$(git remote)"'
    outcome = act(events.pull_request(hub, 2), test=f"if grep -q 2 a.txt; then {check}; fi")
    assert outcome.code == 0, outcome.log
    assert outcome.rows["#2"]["standing"] == "eligible", outcome.summary
