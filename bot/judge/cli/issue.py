"""`judge issue`: the Action's job from a terminal. It posts only when asked."""

import argparse
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from judge.cli.action_inputs import refuse_secrets, secrets
from judge.cli.action_run import REACHING, Run, guarded
from judge.cli.options import add_format, add_settings, given_settings, show
from judge.errors import InputError
from judge.git import Repository
from judge.github.api import GitHub
from judge.github.connection import REPOSITORY, find_site
from judge.github.events import Trigger, parse_target
from judge.github.runner import Log
from judge.github.stamps import stamp
from judge.github.statuses import Gate
from judge.prose import code, listing
from judge.settings import Settings, apply
from judge.settings.github import GitHubSettings
from judge.settings.ranking import RankSettings
from judge.settings.running import RunSettings
from judge.settings.sandbox import SandboxSettings
from judge.settings.values import words

SOURCE = "the command line"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="OWNER/REPO#N", help="an issue or a pull request, or its address")
    parser.add_argument("--post", action="store_true", help="post the comments and set the statuses")
    parser.add_argument("--candidates", default="", help="more pull requests and branches, separated by commas")
    add_format(parser)
    add_settings(parser, RunSettings, SandboxSettings, RankSettings, GitHubSettings, without=("projects",))
    parser.epilog = "The token is read from GITHUB_TOKEN or GH_TOKEN; an Enterprise address from GITHUB_SERVER_URL."


def run(arguments: argparse.Namespace) -> int:
    given, candidates = given_settings(arguments), words(arguments.candidates)
    flags = apply(Settings(), given, SOURCE)
    name, number = _target(arguments.target, bool(candidates))
    github = GitHub(find_site(name, os.environ))
    log, started = Log(sys.stderr, secrets(os.environ), annotate=False), stamp()
    url = f"{github.site.url}/issues/{number}" if number else github.site.url
    gate = Gate(github, url=url, started=started) if arguments.post else None
    with (
        guarded(gate, log),
        tempfile.TemporaryDirectory(prefix="judge-") as scratch,
        Repository.create(Path(scratch, "repository")) as repository,
    ):
        job = Run(
            github=github,
            repository=repository,
            log=log,
            gate=gate,
            given=given,
            source=SOURCE,
            restrict=lambda settings: _restrict(settings, flags, log),
            started=started,
            prefer_container=False,
        )
        matches = job.discover(Trigger(number=number, candidates=candidates), flags.status_name)
        results, problems = [], []
        for match in matches if arguments.post else matches[:1]:
            job.claim(match, commanded=False)
            results.append(job.judge(match))
            if arguments.post:
                problems += job.publish(match, results[-1], asked=True, full_url="")
    if not results or not results[0].verdict:
        advice = "Name pull requests or branches with `--candidates`; run strangers' forks with `--forks all`."
        raise InputError(
            " ".join([f"There is nothing to judge for {code(arguments.target)}.", *job.notices[:10], advice])
        )
    exit_code = show(results[0].verdict, arguments.format, results[0].templates)
    if failure := (gate and gate.refusal) or next(iter(problems), None):
        raise failure
    return exit_code


def _target(text: str, has_candidates: bool) -> tuple[str, int | None]:
    if has_candidates and REPOSITORY.fullmatch(text.strip()):
        return text.strip(), None
    repository, number = parse_target(text)
    if not repository:
        raise InputError(f"Name the repository too: {code(f'OWNER/REPO#{number}')}.")
    return repository, number


def _restrict(settings: Settings, flags: Settings, log: Log) -> Settings:
    """The repository may be anybody's."""
    ignored = [key for key in REACHING if getattr(settings, key) != getattr(flags, key)]
    if ignored:
        shown = listing([code(key.replace("_", "-")) for key in ignored], len(ignored))
        log.info(f"Ignoring {shown} in the repository's settings: in a terminal, only flags give those.")
    restricted = replace(settings, **{key: getattr(flags, key) for key in ignored})
    refuse_secrets(restricted)
    return restricted
