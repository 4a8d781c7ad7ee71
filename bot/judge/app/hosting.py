"""What `judge init` can tell about GitHub without asking it: where the judge is hosted, and whether forks matter."""

import json
import re
from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from judge.errors import InputError
from judge.git.program import ask_checkout
from judge.prose import code

_ACTION = re.compile(r"(?!OWNER/)[\w-]+/[\w.-]+@(?!REF$)\w[\w./+-]*", re.ASCII)
_ADDRESS = re.compile(
    r"(?:[\w+]+://)?(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+(?=/))?[:/](?P<repository>[\w-]+/[\w.-]+?)(?:\.git)?"
    r"(?:/archive/(?:refs/(?:heads|tags)/)?(?P<ref>.+)\.(?:zip|tar\.gz))?/?",
    re.ASCII,
)
_MERGED_FROM = re.compile(r"^Merge pull request #\d+ from ([\w-]+)/", re.MULTILINE)
_COMMITS_READ = 300


def parse_action(text: str) -> str:
    if not _ACTION.fullmatch(text.strip()):
        raise InputError(
            f"`--action` is {code(text)}. Give the repository on GitHub that holds the judge, and a tag, branch or "
            "commit that it has, as in `octo/agent-pr-judge@main`."
        )
    return text.strip()


def installed_action(checkout: Path) -> str:
    """`OWNER/REPO@REF` of where the judge was installed from. Empty unless the project's workflows can use that."""
    records = (each.read_text("direct_url.json") for each in distributions(name="agent-pr-judge"))
    return action_of(next(filter(None, records), "{}"), checkout)


def action_of(direct_url: str, checkout: Path) -> str:
    """From the installer's note on where a package came from (PEP 610)."""
    record = json.loads(direct_url)
    url, ref = record.get("url", ""), record.get("vcs_info", {}).get("commit_id", "")
    if url.startswith("file:"):
        url, ref = _published(Path(url2pathname(urlsplit(url).path)), ref or "HEAD")
    source, project = _ADDRESS.fullmatch(url), _remote(checkout)
    if not source or source["host"].lower() not in ("github.com", project and project["host"].lower()):
        return ""
    action = f"{source['repository']}@{ref or source['ref'] or ''}"
    return action if _ACTION.fullmatch(action) else ""


def _published(clone: Path, commit: str) -> tuple[str, str]:
    """A clone's origin, and the newest commit under `commit` that has been pushed there."""
    if not (clone / ".git").exists():  # git would answer for a repository around it
        return "", ""
    pushed = ask_checkout(clone, "for-each-ref", "--format=%(objectname)", "refs/remotes/origin") or ""
    newest = ask_checkout(clone, "merge-base", commit, *pushed.split()) if pushed else ""
    return ask_checkout(clone, "config", "remote.origin.url") or "", newest or ""


def _remote(checkout: Path) -> re.Match[str] | None:
    urls = (ask_checkout(checkout, "config", f"remote.{name}.url") for name in ("upstream", "origin"))
    return _ADDRESS.fullmatch(next(filter(None, urls), ""))


def takes_forks(checkout: Path, base_commit: str) -> bool | None:
    """Whether the history shows merges from forks. None if it shows no merges, as where they are squashed."""
    subjects = ask_checkout(checkout, "log", f"-{_COMMITS_READ}", "--format=%s", base_commit) or ""
    owners = {owner.lower() for owner in _MERGED_FROM.findall(subjects)}
    if not owners:
        return None
    if remote := _remote(checkout):
        owners.add(remote["repository"].partition("/")[0].lower())
    return len(owners) > 1
