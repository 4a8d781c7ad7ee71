"""Settings for the leaderboard."""

from dataclasses import dataclass

from judge.settings.values import option, pairs, text


def _agents(value: object) -> dict[str, str]:
    return {pattern: text(agent) for pattern, agent in pairs(value).items()}


@dataclass(frozen=True, kw_only=True)
class LeaderboardSettings:
    agents: dict[str, str] = option({}, _agents, "Which agent an author or branch prefix stands for.", reproduced=False)
