"""`judge problem`: judge the solutions in a problem folder."""

import argparse
import shlex
from collections.abc import Callable
from pathlib import Path

from judge.cli import options
from judge.model.verdict import Verdict
from judge.problems.folder import read_folder
from judge.problems.judging import judge_exercise, python_sandbox
from judge.problems.model import CASE_SECONDS
from judge.settings import OPTIONS, Settings, apply
from judge.settings.ranking import RankSettings
from judge.settings.sandbox import SandboxSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="holds problem.json, cases.json and solutions/")
    parser.add_argument("--timeout", metavar="SECONDS", help=f"Seconds for one case; {CASE_SECONDS:g} by default.")
    parser.add_argument("--jobs", help="Solutions at a time; 0 is one for each core.")
    unused = ("require-approval", "services", *(option for option in OPTIONS if option.startswith("llm-")))
    options.add_settings(parser, SandboxSettings, RankSettings, without=unused)
    options.add_format(parser)


def judge_folder(
    folder: Path,
    settings: Settings,
    *,
    trusted: bool,
    prefer_container: bool,
    progress: Callable[[str], None],
    case_seconds: float = CASE_SECONDS,
) -> Verdict:
    exercise = read_folder(folder, trusted=trusted)
    # Only the folder's name: its place on this machine means nothing to a reader elsewhere.
    reproduce = shlex.join(["judge", "problem", folder.name if folder.is_absolute() else str(folder)])
    with python_sandbox(settings, [folder.resolve()], trusted=trusted, prefer_container=prefer_container) as sandbox:
        seconds = min(case_seconds, settings.timeout)
        return judge_exercise(
            exercise, sandbox, settings, progress=progress, case_seconds=seconds, reproduce=reproduce
        ).verdict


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
