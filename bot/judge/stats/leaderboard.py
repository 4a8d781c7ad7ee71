"""How each agent has done over many contests. These fields are the saved JSON: add to them, never rename or remove."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from judge.report.record import Entry, Record
from judge.stats.bootstrap import DEFAULT_CONFIDENCE, Comparison, compare
from judge.stats.contests import agent_of, distinct
from judge.stats.passing import Task, mean_pass_at_k
from judge.stats.ratings import Attempts, Rating, rate
from judge.stats.receipt import digest
from judge.types.verdict import Standing

MOST_RATED = 100
MOST_COMPARED = 20
RESAMPLES = 2000
HIGHEST_K = 5
SCOPE = "This describes these contests only, as the judge saw them: eligible means breaks nothing, not correct."


@dataclass(frozen=True)
class Share:
    count: int
    of: int


@dataclass(frozen=True, kw_only=True)
class Agent:
    name: str
    contests: int
    attempts: int
    eligible_rate: float
    wins: int  # first place among the eligible, with no other agent there
    ties: int  # first place, shared with another agent
    repeated: int  # contests with several attempts
    pass_at_k: dict[int, float]  # by k, over those contests
    rating: Rating | None
    merged: Share | None  # of its recommended attempts, in contests where people merged something


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    schema_version: int = 1
    scope: str = SCOPE
    digest: str
    confidence: float = DEFAULT_CONFIDENCE
    contests: int
    repeats: int  # verdicts left out because their contest was already counted
    lone: int  # verdicts left out because they had no rival
    followed: Share | None
    agents: tuple[Agent, ...]
    comparisons: tuple[Comparison, ...]


def build(
    records: Sequence[Record], mapping: Mapping[str, str], merged: Mapping[str, Collection[int]] | None = None
) -> Leaderboard:
    """`merged` holds the numbers of merged pull requests, by repository in lower case, where they are known."""
    unique = distinct(records)
    # A lone pull request usually gets a comment only when it fails, so counting those would be unfair to its agent.
    counted = [record for record in unique if len(record.entries) > 1]
    one_author = len({entry.author for record in counted for entry in record.entries}) == 1
    contests = [_by_agent(record, mapping, one_author) for record in counted]
    entered: dict[str, list[int]] = defaultdict(list)
    for index, contest in enumerate(contests):
        for agent in contest:
            entered[agent].append(index)
    busiest = sorted(entered, key=lambda agent: (-len(entered[agent]), agent))
    ratings = rate(contests, busiest[:MOST_RATED], DEFAULT_CONFIDENCE)
    # Where the best bet is failing, the judge recommends nobody, and the first eligible candidate has not won.
    winners = [
        {agent for agent, entries in contest.items() if record.recommended is not None and any(map(_is_first, entries))}
        for record, contest in zip(counted, contests, strict=True)
    ]
    decisions = [_merged_entries(record, merged or {}) for record in counted]

    def summary(name: str) -> Agent:
        own = entered[name]
        tasks = [Task(len(contests[i][name]), sum(map(_is_eligible, contests[i][name]))) for i in own]
        repeated = [task for task in tasks if task.samples > 1]
        highest = min(HIGHEST_K, *(task.samples for task in repeated)) if repeated else 0
        decided = [i for i in own if decisions[i] and any(e.label == counted[i].recommended for e in contests[i][name])]
        taken = sum(any(entry.label == counted[i].recommended for entry in decisions[i]) for i in decided)
        return Agent(
            name=name,
            contests=len(own),
            attempts=sum(task.samples for task in tasks),
            eligible_rate=sum(task.correct for task in tasks) / sum(task.samples for task in tasks),
            wins=sum(winners[i] == {name} for i in own),
            ties=sum(winners[i] > {name} for i in own),
            repeated=len(repeated),
            pass_at_k={k: mean_pass_at_k(repeated, k).pass_at_k for k in range(1, highest + 1)},
            rating=ratings.get(name),
            merged=Share(taken, len(decided)) if merged else None,
        )

    agents = sorted(map(summary, busiest), key=lambda agent: -agent.rating.value if agent.rating else math.inf)
    followed = [any(map(_is_first, entries)) for entries in decisions if entries]
    compared = [agent.name for agent in agents if agent.name in busiest[:MOST_COMPARED]]
    return Leaderboard(
        digest=digest([counted, [sorted(contest) for contest in contests]]),
        contests=len(contests),
        repeats=len(records) - len(unique),
        lone=len(unique) - len(counted),
        followed=Share(sum(followed), len(followed)) if merged else None,
        agents=tuple(agents),
        comparisons=tuple(
            compare(
                [a in winners[i] for i in shared], [b in winners[i] for i in shared], resamples=RESAMPLES, names=(a, b)
            )
            for a, b in combinations(compared, 2)
            if (shared := [i for i in entered[a] if b in contests[i]])
        ),
    )


def _by_agent(record: Record, mapping: Mapping[str, str], one_author: bool) -> Attempts:
    attempts = defaultdict(list)
    for entry in record.entries:
        attempts[agent_of(entry, mapping, one_author=one_author)].append(entry)
    return dict(attempts)


def _is_eligible(entry: Entry) -> bool:
    return entry.standing is Standing.ELIGIBLE


def _is_first(entry: Entry) -> bool:
    return entry.rank == 1 and _is_eligible(entry)


def _merged_entries(record: Record, merged: Mapping[str, Collection[int]]) -> list[Entry]:
    """What people merged, where the judge recommended something."""
    numbers = merged.get(record.repository.lower(), ()) if record.recommended is not None else ()
    return [entry for entry in record.entries if entry.number in numbers]
