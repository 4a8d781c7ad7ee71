"""`judge branches`: the user's own branches."""

import argparse
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from judge.cli.options import add_format, add_settings, given_settings, progress, show
from judge.cli.session import base_settings, base_templates, judge_contest, reproduce_command
from judge.files import MEGABYTE, read_text
from judge.git import Repository
from judge.model.contest import Subject
from judge.model.evidence import Evidence
from judge.model.verdict import Verdict
from judge.prose import one_line
from judge.settings.ranking import RankSettings
from judge.settings.running import RunSettings
from judge.settings.sandbox import SandboxSettings
from judge.sources.branches import commit_of, default_base, entrants
from judge.sources.contest import build_contest


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("refs", metavar="REF", nargs="+", help="a branch, tag or commit to judge")
    parser.add_argument("--repo", metavar="DIR", type=Path, default=Path(), help="the repository (default: here)")
    parser.add_argument("--base", metavar="REF", help="what they would be merged into (default: the main branch)")
    parser.add_argument("--issue-file", metavar="FILE", type=Path, help="the issue's text, with its title first")
    add_format(parser)
    add_settings(parser, RunSettings, RankSettings, SandboxSettings, without=("projects",))


def judge_branches(
    arguments: argparse.Namespace,
    progress: Callable[[str], None] = progress,
    keep: Callable[[Evidence], None] | None = None,
) -> tuple[Verdict, Mapping[str, str]]:
    """The verdict, and the base's templates."""
    checkout = arguments.repo.resolve()
    issue = read_text(arguments.issue_file, MEGABYTE) if arguments.issue_file else ""
    with (
        tempfile.TemporaryDirectory(prefix="judge-git-") as scratch,
        Repository.borrow(Path(scratch, "repository"), checkout) as repository,
    ):
        base = arguments.base or default_base(repository, checkout)
        base_commit = commit_of(repository, checkout, base)
        settings = base_settings(repository, base_commit, given_settings(arguments), "the command line")
        issue_flag = ["--issue-file", arguments.issue_file.name] if arguments.issue_file else []
        words = ["judge", "branches", "--base", base, *issue_flag, *dict.fromkeys(arguments.refs)]
        contest = build_contest(
            repository,
            title=one_line(issue.strip().partition("\n")[0].lstrip("# "), 200) or f"Branches for {base}",
            issue_text=issue,
            subject=Subject(base=base, base_commit=base_commit, reproduce=reproduce_command(words, settings)),
            entrants=entrants(repository, checkout, arguments.refs),
            settings=settings,
        )
        templates = base_templates(repository, base_commit)
        return judge_contest(contest, repository, settings, trusted=True, progress=progress, keep=keep), templates


def run(arguments: argparse.Namespace) -> int:
    verdict, templates = judge_branches(arguments)
    return show(verdict, arguments.format, templates)
