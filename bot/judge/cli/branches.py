"""`judge branches`: the user's own branches."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path

from judge.app import branches
from judge.cli.options import add_answers, add_format, add_settings, given_answers, given_settings, progress, show
from judge.types.evidence import Evidence
from judge.types.verdict import Verdict


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "refs",
        metavar="REF",
        nargs="*",
        help="a branch, tag or commit, or the path of a worktree or patch file (default: this working tree)",
    )
    parser.add_argument("--repo", metavar="DIR", type=Path, default=Path(), help="the repository (default: here)")
    parser.add_argument("--base", metavar="REF", help="what they would be merged into (default: the main branch)")
    parser.add_argument("--issue-file", metavar="FILE", type=Path, help="the issue's text, with its title first")
    parser.add_argument(
        "--worktrees", action="store_true", help="judge every other worktree that differs from the base"
    )
    parser.add_argument(
        "--try",
        dest="try_files",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="run this Python or JavaScript on the base and on every candidate; repeatable",
    )
    add_answers(parser)
    add_format(parser)
    add_settings(parser, *branches.SETTINGS)


def judge_branches(
    arguments: argparse.Namespace,
    progress: Callable[[str], None] = progress,
    keep: Callable[[Evidence], None] | None = None,
) -> tuple[Verdict, Mapping[str, str]]:
    """The verdict, and the base's templates."""
    return branches.judge_branches(
        arguments.repo.resolve(),
        arguments.refs,
        base_ref=arguments.base,
        issue_file=arguments.issue_file,
        flags=given_settings(arguments),
        progress=progress,
        worktrees=arguments.worktrees,
        answers=given_answers(arguments),
        try_files=arguments.try_files,
        keep=keep,
    )


def run(arguments: argparse.Namespace) -> int:
    verdict, templates = judge_branches(arguments)
    return show(verdict, arguments.format, templates)
