"""Which pull requests the settings leave out. One that is left out passes the gate, so a wrong name is an error."""

from collections.abc import Collection

from judge.errors import InputError
from judge.github.api import GitHub
from judge.github.facts import RemoteCandidate
from judge.prose import code, listing
from judge.settings.github import GitHubSettings

# The Apps through which each agent opens pull requests, by the name that people know it by.
AGENT_APPS = {
    "amazon-q": ("amazon-q-developer",),
    "claude": ("claude", "anthropic-code-agent"),
    "codex": ("chatgpt-codex-connector", "openai-code-agent"),
    "copilot": ("copilot-swe-agent",),
    "cursor": ("cursor",),
    "devin": ("devin-ai-integration",),
    "jules": ("google-labs-jules",),
    "openhands": ("openhands-ai",),
}


def scope_problem(candidate: RemoteCandidate, settings: GitHubSettings) -> str:
    """Why the filters leave a candidate out, if they do."""
    names = _names_of(candidate.author)
    labels = {label.casefold() for label in candidate.labels}
    # Some agents open pull requests as their user. Anyone can name a branch, so that only ever brings one in.
    by_branch = {agent for agent in AGENT_APPS if candidate.branch.lower().startswith((f"{agent}/", f"{agent}-"))}
    if settings.authors and (names | by_branch).isdisjoint(map(_bare, settings.authors)):
        return f"its author {code(candidate.author)} is not in `authors`"
    if not names.isdisjoint(map(_bare, settings.ignore_authors)):
        return "its author is in `ignore-authors`"
    if settings.labels and not labels.intersection(settings.labels):
        return f"it has no label from `labels`: {listing([code(label) for label in settings.labels])}"
    if ignored := sorted(labels.intersection(settings.ignore_labels)):
        return f"it has the label {code(ignored[0])}"
    return "it is a draft" if candidate.draft and not settings.drafts else ""


def check_filters(github: GitHub, settings: GitHubSettings, pulls: Collection[RemoteCandidate]) -> None:
    """Refuse a name that can match nothing. GitHub is not asked about the authors of `pulls`."""
    known = set(AGENT_APPS).union(*(_names_of(pull.author) for pull in pulls))
    for setting, entries in (("authors", settings.authors), ("ignore-authors", settings.ignore_authors)):
        for login in map(_bare, entries):
            if login not in known and not github.has_account(login) and not github.has_account(f"{login}[bot]"):
                agents = listing([code(agent) for agent in AGENT_APPS], len(AGENT_APPS))
                raise InputError(
                    f"`{setting}` names {code(login)}, which is no account. Write a login. These agents are known "
                    f"by name: {agents}."
                )
    for label in settings.labels:
        if not github.has_label(label):
            raise InputError(f"`labels` names {code(label)}, which is no label here. Check its spelling, or create it.")


def _bare(login: str) -> str:
    return login.lower().removesuffix("[bot]")


def _names_of(author: str) -> set[str]:
    login = _bare(author)
    return {login, *(agent for agent, apps in AGENT_APPS.items() if login in apps)}
