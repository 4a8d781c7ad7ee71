"""Runs as files, so that one job can gather them and another judge."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from judge.errors import InputError
from judge.files import MEGABYTE, read_text
from judge.types.contest import Contest
from judge.types.facts import Fact
from judge.types.runs import Run
from judge.version import __version__

SHARD_VERSION = 1
MAX_SHARD_BYTES = 512 * MEGABYTE


@dataclass(frozen=True, kw_only=True)
class Shard:
    shard_version: int = SHARD_VERSION
    judge_version: str = __version__
    sandbox: str
    trees: dict[str, str]  # by label: the merged trees that it speaks for
    runs: dict[str, Run]
    own: frozenset[str]  # the keys of runs on those trees' code; of any other run, every shard has a copy


def encode_shard(shard: Shard) -> bytes:
    return msgspec.json.encode(shard, order="deterministic")


def read_shards(paths: Iterable[Path], contest: Contest) -> tuple[Shard, list[Fact]]:
    """The current shards as one, and a fact for each file that had to be passed over."""
    trees = {merged.label: merged.tree for merged in contest.candidates}
    shards, problems = [], []
    for path in sorted(paths):
        try:
            shard = msgspec.json.decode(read_text(path, MAX_SHARD_BYTES), type=Shard)
        except (InputError, msgspec.DecodeError, RecursionError):
            problems.append(Fact("bad-shard", path=path.name, values={"readable": False}))
            continue
        current = {label: tree for label, tree in shard.trees.items() if trees.get(label) == tree}
        if (shard.shard_version, shard.judge_version) != (SHARD_VERSION, __version__):
            problems.append(Fact("bad-shard", path=path.name, values={"readable": True}))
        elif current:
            shards.append((shard, current))
    runs: dict[str, Run] = {key: run for shard, _ in reversed(shards) for key, run in shard.runs.items()}
    for shard, _ in shards:
        runs |= _only(shard.runs, shard.own)
    covered = {label: tree for _, current in shards for label, tree in current.items()}
    return Shard(sandbox=shards[0][0].sandbox if shards else "", trees=covered, runs=runs, own=frozenset()), problems


def _only(runs: Mapping[str, Run], keys: frozenset[str]) -> dict[str, Run]:
    return {key: run for key, run in runs.items() if key in keys}
