"""`judge leaderboard`: compare agents over many verdicts."""

import argparse
from pathlib import Path

import msgspec

from judge.app.leaderboard import leaderboard_of
from judge.cli.options import add_format, add_settings, given_settings, progress
from judge.errors import InputError
from judge.settings import Settings, apply
from judge.settings.file import local_settings
from judge.settings.leaderboard import LeaderboardSettings
from judge.stats import pages


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("verdicts", nargs="*", type=Path, metavar="VERDICT.json", help="saved verdicts, or folders")
    parser.add_argument("--repository", metavar="OWNER/REPO", help="also read the judge's comments there")
    add_settings(parser, LeaderboardSettings)
    add_format(parser, "html")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.verdicts and not arguments.repository:
        raise InputError("Name some saved verdicts, or give `--repository OWNER/REPO`.")
    settings = apply(apply(Settings(), *local_settings()), given_settings(arguments), "the flags")
    board = leaderboard_of(arguments.verdicts, arguments.repository, settings, progress)
    if arguments.format == "json":
        print(msgspec.json.format(msgspec.json.encode(board)).decode())
    else:
        render = {"text": pages.render_text, "markdown": pages.render_markdown, "html": pages.render_html}
        print(render[arguments.format](board).rstrip())
    return 0
