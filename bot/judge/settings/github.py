"""Settings for finding rivals on GitHub and posting there."""

from dataclasses import dataclass

from judge.settings.values import option, words


@dataclass(frozen=True, kw_only=True)
class GitHubSettings:
    authors: tuple[str, ...] = option((), words, "Judge only pull requests by these authors.")
