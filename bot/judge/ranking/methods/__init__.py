"""The ranking methods, one a file."""

from collections.abc import Callable

from judge.ranking.methods import ahp, borda, consensus, copeland, elo, ensemble, promethee, topsis, weighted
from judge.ranking.pool import MethodResult, Pool

_VOTERS: dict[str, Callable[[Pool], MethodResult]] = {
    "weighted": weighted.rank,
    "consensus": consensus.rank,
    "copeland": copeland.rank,
    "borda": borda.rank,
    "topsis": topsis.rank,
    "promethee": promethee.rank,
    "ahp": ahp.rank,
    "elo": elo.rank,
}


def every_result(pool: Pool) -> dict[str, MethodResult]:
    results = {method: rank(pool) for method, rank in _VOTERS.items()}
    return results | {"ensemble": ensemble.rank(pool, list(results.values()))}


def result_of(method: str, pool: Pool) -> MethodResult:
    return _VOTERS[method](pool) if method in _VOTERS else every_result(pool)[method]
