"""Opens a small contest in a scratch repository, checks the verdict that the Action posts there, and cleans up.

    GITHUB_TOKEN=... python .ci/self_test.py OWNER/SCRATCH OWNER/agent-pr-judge@REF

It works on branches of its own, and never touches the default branch.
"""

import argparse
import base64
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from github import GithubException

from judge.errors import InfrastructureError, JudgeError
from judge.github.api import GitHub
from judge.github.connection import Connection, Site, find_site
from judge.report.record import MARKER, read_record
from judge.settings import Settings

EXAMPLE = Path(__file__).parents[1] / "examples/workflows/judge.yml"
SOURCE = 'def initials(name):\n    """The first letter of each word."""\n    return {}\n'
TEST = "from names import initials\n\n\ndef test_{}():\n    assert initials({!r}) == {!r}\n"
BASE = {
    "names.py": SOURCE.format('"".join(word[0] for word in name.split(" "))'),
    "test_names.py": TEST.format("two_words", "Ada Byron", "AB"),
    "requirements.txt": "pytest\n",
}
FIX = {
    "names.py": SOURCE.format('"".join(word[0] for word in name.split())'),
    "test_spaces.py": TEST.format("two_spaces", "Ada  Byron", "AB"),
}
# Each names the issue in another way. The files, the description, and the status that it should get.
CANDIDATES = {
    "right": (FIX, "Fixes #{}", "success"),
    "wrong": ({"names.py": SOURCE.format("name[0]")}, "Addresses #{}", "failure"),
}


class Scratch:
    def __init__(self, site: Site, folder: str) -> None:
        self.site, self._folder = site, folder
        self._requester = Connection(site).once.requester
        owner, name = site.repository.split("/")
        query = "query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { id } }"
        self._id = self._requester.graphql_query(query, {"owner": owner, "name": name})[1]["data"]["repository"]["id"]
        self.git("init", "-q")

    def git(self, *arguments: str) -> str:
        login = base64.b64encode(f"x-access-token:{self.site.token}".encode()).decode()
        header = {"COUNT": "1", "KEY_0": "http.extraHeader", "VALUE_0": f"Authorization: Basic {login}"}
        variables = os.environ | {f"GIT_CONFIG_{key}": value for key, value in header.items()}
        command = ["git", "-c", "user.name=Self-test", "-c", "user.email=self-test@example.invalid", *arguments]
        done = subprocess.run(command, cwd=self._folder, env=variables, capture_output=True, text=True, check=False)
        if done.returncode:
            raise InfrastructureError(f"`git {arguments[0]}` failed: {done.stderr.strip()}")
        return done.stdout.strip()

    def push(self, branch: str, files: Mapping[str, str], undo: ExitStack) -> str:
        for name, text in files.items():
            Path(self._folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(self._folder, name).write_text(text)
        self.git("add", "--all")
        self.git("commit", "-qm", branch)
        self.git("push", "-q", f"{self.site.url}.git", f"HEAD:refs/heads/{branch}")
        undo.callback(self.git, "push", "-q", f"{self.site.url}.git", f":refs/heads/{branch}")
        return self.git("rev-parse", "HEAD")

    def open(self, kind: str, undo: ExitStack, **fields: str) -> int:
        """`kind` is `Issue` or `PullRequest`."""
        key = kind[0].lower() + kind[1:]
        made = self._mutate(f"create{kind}", {"repositoryId": self._id, **fields}, f"{key} {{ id number }}")[key]
        undo.callback(self._mutate, f"close{kind}", {f"{key}Id": made["id"]}, "clientMutationId")
        return int(made["number"])

    def _mutate(self, name: str, fields: dict[str, str], selection: str) -> Any:
        return self._requester.graphql_named_mutation(name, fields, selection)[1]


def faults(github: GitHub, issue: int, pulls: Mapping[str, tuple[int, str]]) -> list[str]:
    """How things differ from the finished verdict."""
    found = []
    for name, (number, commit) in pulls.items():
        status, wanted = github.status(commit, Settings().status_name), CANDIDATES[name][2]
        if status and status.state == "error":
            raise InfrastructureError(f"#{number} got `error`: {status.description} See {status.url}")
        if not status or status.state != wanted:
            found.append(f"#{number} should have `{wanted}`, and has {f'`{status.state}`' if status else 'no status'}.")
    numbers = sorted(number for number, _ in pulls.values())
    for number in (issue, *numbers):
        records = [read_record(each.body) for each in github.comments(number) if each.body.startswith(MARKER)]
        said = [(each.recommended, sorted(entry.number or 0 for entry in each.entries)) for each in records if each]
        if said != [(f"#{pulls['right'][0]}", numbers)]:
            found.append(f"#{number} should have one verdict that recommends #{pulls['right'][0]}, and has {said}.")
    return found


def self_test(site: Site, action: str, minutes: float, wait: Callable[[float], None] = time.sleep) -> list[str]:
    prefix, deadline = f"self-test/{secrets.token_hex(4)}", time.monotonic() + 60 * minutes
    # Closing the pull requests would start runs on a base that is about to be deleted.
    workflow = EXAMPLE.read_text().replace("OWNER/agent-pr-judge@v1", action).replace(" closed,", "")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as undo:
        scratch, github, pulls = Scratch(site, folder), GitHub(site), {}
        base = scratch.push(f"{prefix}/base", BASE | {".github/workflows/judge.yml": workflow}, undo)
        issue = scratch.open("Issue", undo, title="Self-test: two spaces crash initials", body="It raises IndexError.")
        for name, (files, body, _) in CANDIDATES.items():
            scratch.git("checkout", "-q", "--detach", base)
            commit = scratch.push(f"{prefix}/{name}", files, undo)
            branches = {"baseRefName": f"{prefix}/base", "headRefName": f"{prefix}/{name}"}
            number = scratch.open("PullRequest", undo, title=f"Self-test: {name}", body=body.format(issue), **branches)
            pulls[name] = number, commit
        print(f"Waiting for the verdict on {site.url}/issues/{issue}", flush=True)
        while True:
            wait(20)
            if not (found := faults(github, issue, pulls)) or time.monotonic() > deadline:
                return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", help="the scratch repository")
    parser.add_argument("action", help="the Action to test, as a workflow's `uses` names it")
    parser.add_argument("--minutes", type=float, default=20, help="how long to wait for the verdict")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a cancelled run cleans up
    try:
        found = self_test(find_site(arguments.repository, os.environ), arguments.action, arguments.minutes)
    except (JudgeError, GithubException) as error:
        found = [str(error)]
    print("\n".join(found) or "The comments and the statuses are right.")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
