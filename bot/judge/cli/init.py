"""`judge init`: what the judge would do in this repository."""

import argparse
import sys
from functools import partial
from pathlib import Path

from judge.app.hosting import installed_action, parse_action, takes_forks
from judge.app.init import try_base
from judge.app.starter_files import AGENTS_LINES, write_skill, write_starter_files
from judge.cli.options import add_settings, given_settings, progress
from judge.errors import InputError
from judge.report.init import render_trial
from judge.report.text import wrap
from judge.settings.running import RunSettings
from judge.settings.sandbox import SandboxSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--write", action="store_true", help="save the settings file, the workflow and a skill")
    parser.add_argument(
        "--action", metavar="OWNER/REPO@REF", help="the judge on GitHub (default: where it was installed from)"
    )
    parser.add_argument(
        "--from-forks",
        action=argparse.BooleanOptionalAction,
        help="whether pull requests come from forks (default: as the history shows, or ask)",
    )
    parser.add_argument("--repo", metavar="DIR", type=Path, default=Path(), help="the repository (default: here)")
    parser.add_argument("--base", metavar="REF", help="the branch to run (default: the main branch)")
    add_settings(parser, RunSettings, SandboxSettings)


def run(arguments: argparse.Namespace) -> int:
    checkout, flags = arguments.repo.resolve(), given_settings(arguments)
    action = "" if arguments.action is None else parse_action(arguments.action)
    trial = try_base(checkout, arguments.base, flags, progress)
    sys.stdout.write(render_trial(trial))
    if trial.problems:
        return InputError.exit_code
    if not arguments.write:
        print("\n`judge init --write` saves the settings file, the workflow and a skill for coding agents.")
        return 0
    from_forks = partial(_from_forks, arguments.from_forks, checkout, trial.contest.subject.base_commit)
    ending = write_starter_files(checkout, trial, flags, action or installed_action(checkout), from_forks)
    ending += [write_skill(checkout, trial), "So that coding agents use that skill, add these lines to `AGENTS.md`:"]
    print("", *map(wrap, ending), "", AGENTS_LINES, sep="\n", end="")
    return 0


def _from_forks(given: bool | None, checkout: Path, base_commit: str) -> bool:
    known = takes_forks(checkout, base_commit) if given is None else given
    if known is None and sys.stdin.isatty() and sys.stdout.isatty():
        print("\nDo pull requests come from forks, as in an open project? [y/N] ", end="", flush=True)
        return sys.stdin.readline().strip().lower().startswith("y")
    return bool(known)
