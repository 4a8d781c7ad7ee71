"""Judging the solutions in a problem folder."""

import shlex
from collections.abc import Callable
from pathlib import Path

from judge.problems.folder import read_folder
from judge.problems.judging import judge_exercise, python_sandbox
from judge.problems.types import CASE_SECONDS
from judge.settings import OPTIONS, Settings
from judge.settings.flags import reproduce_flags
from judge.settings.ranking import RankSettings
from judge.settings.sandbox import SandboxSettings
from judge.settings.values import as_text
from judge.types.verdict import Verdict

UNUSED = ("require-approval", "require-proof", "services", *(option for option in OPTIONS if option.startswith("llm-")))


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
    seconds = min(case_seconds, settings.timeout)
    flags = reproduce_flags(settings, Settings(), (SandboxSettings, RankSettings), without=UNUSED)
    flags += ["--timeout", as_text(seconds)] if seconds != CASE_SECONDS else []
    # Only the folder's name: its place on this machine means nothing to a reader elsewhere.
    reproduce = shlex.join(["judge", "problem", folder.name if folder.is_absolute() else str(folder), *flags])
    with python_sandbox(settings, [folder.resolve()], trusted=trusted, prefer_container=prefer_container) as sandbox:
        return judge_exercise(
            exercise, sandbox, settings, progress=progress, case_seconds=seconds, reproduce=reproduce
        ).verdict
