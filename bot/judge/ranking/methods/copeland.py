"""Copeland: +1 for each rival beaten, -1 for each that wins."""

from judge.prose import name, names
from judge.ranking.pool import MethodResult, Pool


def head_to_head(pool: Pool) -> dict[str, dict[str, int]]:
    duels = pool.duels(with_opinions=True)
    row = {card.label: index for index, group in enumerate(pool.copies) for card in group}
    return {label: {rival: duels[row[label]][row[rival]] for rival in row if rival != label} for label in row}


def _top_set(duels: list[list[int]]) -> list[int]:
    """The Smith set: the fewest candidates who each beat everyone else. It is always a prefix of Copeland's order."""
    order = sorted(range(len(duels)), key=lambda row: -sum(duels[row]))
    for size in range(1, len(order)):
        if all(duels[inside][outside] > 0 for inside in order[:size] for outside in order[size:]):
            return order[:size]
    return order


def _on_cycles(duels: list[list[int]], members: list[int]) -> list[int]:
    beats = {row: {column for column in members if duels[row][column] > 0} for row in members}
    for via in members:
        for reached in beats.values():
            if via in reached:
                reached |= beats[via]
    return [row for row in members if row in beats[row]]


def _condorcet(pool: Pool, duels: list[list[int]]) -> str:
    if len(duels) == 1:
        return ""
    top = _top_set(duels)
    cycle = _on_cycles(duels, top)
    labels = [card.label for row in cycle or top for card in pool.copies[row]]
    if cycle:
        return f"There is no Condorcet winner: {names(labels)} beat one another in a cycle."
    if len(top) > 1:
        return f"There is no Condorcet winner: none of {names(labels)} beats all the others."
    if len(labels) > 1:
        return f"The change in {names(labels)} beats every other, so it is the Condorcet winner."
    return f"{name(labels[0])} beats every rival, so it is the Condorcet winner."


def rank(pool: Pool) -> MethodResult:
    duels = pool.duels(with_opinions=True)
    return MethodResult(
        pool.spread([float(sum(row)) for row in duels]),
        "Copeland counts head-to-head wins less losses",
        _condorcet(pool, duels),
    )
