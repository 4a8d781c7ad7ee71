"""`judge issue`: the Action's job from a terminal. It posts only when asked."""

import argparse

from judge.action.terminal import judge_issue
from judge.cli.options import add_answers, add_format, add_settings, given_answers, given_settings, show
from judge.settings.github import GitHubSettings
from judge.settings.ranking import RankSettings
from judge.settings.running import RunSettings
from judge.settings.sandbox import SandboxSettings
from judge.settings.values import words


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="OWNER/REPO#N", help="an issue or a pull request, or its address")
    parser.add_argument("--post", action="store_true", help="post the comments and set the statuses")
    parser.add_argument("--candidates", default="", help="more pull requests and branches, separated by commas")
    add_answers(parser)
    add_format(parser)
    add_settings(parser, RunSettings, SandboxSettings, RankSettings, GitHubSettings)
    parser.epilog = "The token is read from GITHUB_TOKEN or GH_TOKEN; an Enterprise address from GITHUB_SERVER_URL."


def run(arguments: argparse.Namespace) -> int:
    verdict, templates, failure = judge_issue(
        arguments.target,
        words(arguments.candidates),
        given_settings(arguments),
        post=arguments.post,
        answers=given_answers(arguments),
    )
    exit_code = show(verdict, arguments.format, templates)
    if failure:
        raise failure
    return exit_code
