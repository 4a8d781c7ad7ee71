"""`judge init`: what the judge would do in this repository."""

import argparse
import sys
from pathlib import Path

from judge.app.init import try_base
from judge.app.starter_files import write_starter_files
from judge.cli.options import add_settings, given_settings, progress
from judge.errors import InputError
from judge.report.init import render_trial
from judge.report.text import wrap
from judge.settings.running import RunSettings
from judge.settings.sandbox import SandboxSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--write", action="store_true", help="save the settings file and the workflow")
    parser.add_argument("--repo", metavar="DIR", type=Path, default=Path(), help="the repository (default: here)")
    parser.add_argument("--base", metavar="REF", help="the branch to run (default: the main branch)")
    add_settings(parser, RunSettings, SandboxSettings)


def run(arguments: argparse.Namespace) -> int:
    checkout, flags = arguments.repo.resolve(), given_settings(arguments)
    trial = try_base(checkout, arguments.base, flags, progress)
    sys.stdout.write(render_trial(trial))
    if trial.problems:
        return InputError.exit_code
    ending = ["`judge init --write` saves the settings file and the workflow."]
    print("", *map(wrap, write_starter_files(checkout, trial, flags) if arguments.write else ending), sep="\n")
    return 0
