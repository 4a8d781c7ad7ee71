"""Gathering verdicts, from files and from the judge's comments, for the leaderboard."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from judge.errors import InputError
from judge.files import read_verdict
from judge.prose import code, count
from judge.report.record import Record, read_record, record_of
from judge.settings import Settings
from judge.stats.leaderboard import Leaderboard, build

MAX_CANDIDATES = 500


def leaderboard_of(
    paths: Sequence[Path], repository: str | None, settings: Settings, progress: Callable[[str], None]
) -> Leaderboard:
    records = [_saved_record(path) for given in paths for path in _files(given)]
    merged = {}
    if repository:
        posted, merged[repository.lower()] = _history(repository, progress)
        records += posted
    return build(records, settings.agents, merged)


def _files(path: Path) -> list[Path]:
    found = sorted(path.glob("*.json")) if path.is_dir() else [path]
    if not found:
        raise InputError(f"{code(str(path))} holds no `.json` file. Save verdicts there with `--json`.")
    return found


def _saved_record(path: Path) -> Record:
    record = record_of(read_verdict(path))
    if len(record.entries) > MAX_CANDIDATES:
        raise InputError(f"{code(str(path))} has {len(record.entries):,} candidates; the limit is {MAX_CANDIDATES}.")
    return record


def _history(repository: str, progress: Callable[[str], None]) -> tuple[list[Record], frozenset[int]]:
    from judge.github.history import read_history

    comments = list(read_history(repository))
    records = [read_record(comment.body) for comment in reversed(comments)]
    progress(f"Read {count(len(comments), 'comment')} in {code(repository)}.")
    if unread := records.count(None):
        progress(f"Skipped {count(unread, 'comment')} with no record that this version can read.")
    # One verdict is posted in several places. Its record keeps the repository's name of that day.
    unique = dict.fromkeys(replace(record, repository=repository) for record in records if record)
    return list(unique), comments[0].merged if comments else frozenset()
