"""Settings for finding rivals on GitHub and posting there."""

from dataclasses import dataclass

from judge.errors import InputError
from judge.prose import code
from judge.settings.values import Trust, boolean, choice, option, text, words

MAX_STATUS_NAME = 100


def _logins(value: object) -> tuple[str, ...]:
    return tuple(login.removeprefix("@").lower() for entry in words(value) for login in entry.split())


def _labels(value: object) -> tuple[str, ...]:
    return tuple(label.casefold() for label in words(value))


def _branch_patterns(value: object) -> tuple[str, ...]:
    for pattern in words(value):
        if pattern.lower().count("{issue}") != 1:
            raise InputError(f"{code(pattern)} must hold `{{issue}}` once, as in `agents/{{issue}}-*`.")
    return words(value)


def _status_name(value: object) -> str:
    name = text(value)
    if len(name) > MAX_STATUS_NAME or not (name.isascii() and name.isprintable()):
        raise InputError(f"A status name is one line of at most {MAX_STATUS_NAME} ASCII characters.")
    return name


@dataclass(frozen=True, kw_only=True)
class GitHubSettings:
    authors: tuple[str, ...] = option((), _logins, "Judge only pull requests by these authors.")
    ignore_authors: tuple[str, ...] = option((), _logins, "Do not judge pull requests by these authors.")
    labels: tuple[str, ...] = option((), _labels, "Judge only pull requests with one of these labels.")
    ignore_labels: tuple[str, ...] = option((), _labels, "Do not judge pull requests with one of these labels.")
    drafts: bool = option(True, boolean, "Judge draft pull requests too.")
    branch_patterns: tuple[str, ...] = option(
        (), _branch_patterns, "More branch names that point to an issue, such as agents/{issue}-*."
    )
    forks: str = option("trusted", choice("trusted", "all"), "Whose forks run without a maintainer's word.")
    trusted_authors: tuple[str, ...] = option((), _logins, "Authors whose forks run, besides those with write access.")
    comment: str = option(
        "all", choice("all", "issue", "pull-requests", "none"), "Where the verdict is posted.", reproduced=False
    )
    comment_alone: str = option(
        "failing",
        choice("failing", "always", "never"),
        "When a candidate with no rival gets a comment.",
        reproduced=False,
    )
    status_name: str = option(
        "agent-pr-judge/gate",
        _status_name,
        "The commit status that carries the gate.",
        trust=Trust.DEFAULT_BRANCH,
        reproduced=False,
    )
