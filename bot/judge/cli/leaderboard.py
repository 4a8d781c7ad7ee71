"""`judge leaderboard`: compare agents over many verdicts."""

import argparse
from dataclasses import replace
from pathlib import Path

import msgspec

from judge.cli.options import add_format, add_settings, given_settings, progress
from judge.errors import InputError
from judge.files import read_verdict
from judge.prose import code, count
from judge.report.record import Record, read_record, record_of
from judge.settings import Settings, apply
from judge.settings.file import local_settings
from judge.settings.leaderboard import LeaderboardSettings
from judge.stats import pages
from judge.stats.leaderboard import build

MAX_CANDIDATES = 500


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("verdicts", nargs="*", type=Path, metavar="VERDICT.json", help="saved verdicts, or folders")
    parser.add_argument("--repository", metavar="OWNER/REPO", help="also read the judge's comments there")
    add_settings(parser, LeaderboardSettings)
    add_format(parser, "html")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.verdicts and not arguments.repository:
        raise InputError("Name some saved verdicts, or give `--repository OWNER/REPO`.")
    settings = apply(apply(Settings(), *local_settings()), given_settings(arguments), "the flags")
    records = [_saved_record(path) for given in arguments.verdicts for path in _files(given)]
    merged = {}
    if arguments.repository:
        posted, merged[arguments.repository.lower()] = _history(arguments.repository)
        records += posted
    board = build(records, settings.agents, merged)
    if arguments.format == "json":
        print(msgspec.json.format(msgspec.json.encode(board)).decode())
    else:
        render = {"text": pages.render_text, "markdown": pages.render_markdown, "html": pages.render_html}
        print(render[arguments.format](board).rstrip())
    return 0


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


def _history(repository: str) -> tuple[list[Record], frozenset[int]]:
    from judge.github.history import read_history

    comments = list(read_history(repository))
    records = [read_record(comment.body) for comment in reversed(comments)]
    progress(f"Read {count(len(comments), 'comment')} in {code(repository)}.")
    if unread := records.count(None):
        progress(f"Skipped {count(unread, 'comment')} with no record that this version can read.")
    # One verdict is posted in several places. Its record keeps the repository's name of that day.
    unique = dict.fromkeys(replace(record, repository=repository) for record in records if record)
    return list(unique), comments[0].merged if comments else frozenset()
