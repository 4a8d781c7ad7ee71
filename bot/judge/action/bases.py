"""The base branches of one run, each fetched once, with the settings that apply on it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from judge.app import session
from judge.git import Repository
from judge.github import fetching
from judge.github.api import GitHub
from judge.settings import Settings, needing
from judge.settings.values import Trust


@dataclass(kw_only=True)
class Bases:
    github: GitHub
    repository: Repository
    given: Mapping[str, object]
    source: str
    restrict: Callable[[Settings], Settings]  # takes out what this entry point does not honour
    pinned: Mapping[str, str] = field(default_factory=dict)  # commits that an earlier job chose, by branch
    commits: dict[str, str] = field(default_factory=dict)
    _settings: dict[str, Settings] = field(default_factory=dict)

    def commit(self, branch: str) -> str:
        if branch not in self.commits:
            pinned = self.pinned.get(branch, "")
            self.commits[branch] = fetching.fetch_base(self.repository, self.github.site, branch, pinned)
        return self.commits[branch]

    def settings(self, branch: str) -> Settings:
        if branch not in self._settings:
            # Whoever can push a branch can make it a base, and so write its settings.
            own, trusted = (
                session.base_settings(self.repository, self.commit(name), self.given, self.source)
                for name in (branch, self.github.default_branch)
            )
            merged = replace(own, **{key: getattr(trusted, key) for key in needing(Trust.DEFAULT_BRANCH)})
            self._settings[branch] = self.restrict(merged)
        return self._settings[branch]

    def has_gate(self, branch: str) -> bool:
        return self.settings(branch).min_score is not None
