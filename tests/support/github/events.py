"""Event payloads: GitHub's own examples, with the stand-in's values put only where the example has the key."""

from tests.support.github.schemas import example_payload
from tests.support.github.world import World


def _fill(payload, values):
    for path, value in values.items():
        *parents, last = path.split(".")
        node = payload
        for step in parents:
            node = node[step]
        assert last in node, f"GitHub's example has no {path}"
        node[last] = value
    return payload


def _event(world, name, action, values):
    values = values | {"repository.full_name": world.name, "repository.id": 1} | ({"action": action} if action else {})
    return name, _fill(example_payload(name, action), values)


def _pull_values(pull):
    return {
        "pull_request.number": pull.number,
        "pull_request.state": "open" if pull.state == "OPEN" else "closed",
        "pull_request.head.sha": pull.head,
        "pull_request.head.ref": pull.branch,
        "pull_request.base.ref": pull.base,
        "pull_request.head.repo.id": 1 if pull.repository == World.name else 2,
    }


def pull_request(world, number, action="synchronize"):
    return _event(world, "pull_request", action, _pull_values(world.items[number]) | {"number": number})


def edited(world, number, **before):
    """`before` has the title, body or base that the edit replaced."""
    name, payload = pull_request(world, number, "edited")
    changes = {part: {"ref": {"from": old}} if part == "base" else {"from": old} for part, old in before.items()}
    return name, payload | {"changes": changes}


def unlabeled(world, number, label):
    name, payload = pull_request(world, number, "unlabeled")
    return name, _fill(payload, {"label.name": label})


def review(world, number, state="approved", kind="User"):
    values = _pull_values(world.items[number]) | {"review.state": state, "review.user.type": kind}
    return _event(world, "pull_request_review", "submitted", values)


def issues(world, number, action="labeled"):
    return _event(world, "issues", action, {"issue.number": number})


def comment(world, entry, action="created"):
    values = {"comment.id": entry.id, "comment.body": entry.body, "comment.user.login": entry.author}
    values |= {"comment.updated_at": entry.edited or entry.created, "sender.login": entry.editor or entry.author}
    return _event(world, "issue_comment", action, values | {"issue.number": entry.number})


def edit_comment(world, entry, editor, body):
    before = entry.body
    world.edit(entry, editor, body)
    name, payload = comment(world, entry, "edited")
    return name, payload | {"changes": {"body": {"from": before}}}


def schedule():
    return "schedule", {"schedule": "17 * * * *"}


def push(world, branch):
    return _event(world, "push", None, {"ref": f"refs/heads/{branch}"})


def dispatch(world, **inputs):
    return _event(world, "workflow_dispatch", None, {"ref": "refs/heads/main", "inputs": inputs})


def workflow_run(world, number):
    pull = world.items[number]
    values = {"event": "pull_request", "head_sha": pull.head, "head_branch": pull.branch, "pull_requests": []}
    values |= {"head_repository.full_name": pull.repository} if pull.repository else {"head_repository": None}
    return _event(world, "workflow_run", "completed", {f"workflow_run.{key}": value for key, value in values.items()})


def merge_group(world, number, commit, parent="0" * 40):
    ref = f"refs/heads/gh-readonly-queue/main/pr-{number}-{parent}"
    return _event(
        world, "merge_group", "checks_requested", {"merge_group.head_sha": commit, "merge_group.head_ref": ref}
    )
