"""`judge problem`: judge the solutions in a problem folder."""

import argparse
from pathlib import Path

from judge.app.problem import UNUSED, judge_folder
from judge.cli import options
from judge.problems.types import CASE_SECONDS
from judge.settings import Settings, apply
from judge.settings.ranking import RankSettings
from judge.settings.sandbox import SandboxSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="holds problem.json, cases.json and solutions/")
    parser.add_argument("--timeout", metavar="SECONDS", help=f"Seconds for one case; {CASE_SECONDS:g} by default.")
    parser.add_argument("--jobs", help="Solutions at a time; 0 is one for each core.")
    options.add_settings(parser, SandboxSettings, RankSettings, without=UNUSED)
    options.add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    settings = apply(Settings(), options.given_settings(arguments), "the flags")
    verdict = judge_folder(
        arguments.folder,
        settings,
        trusted=True,
        prefer_container=False,
        progress=options.progress,
        case_seconds=settings.timeout if (arguments.timeout or "").strip() else CASE_SECONDS,
    )
    return options.show(verdict, arguments.format)
