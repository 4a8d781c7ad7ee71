"""The Action's work from a terminal. It posts only when asked."""

import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from judge.action.bases import Bases
from judge.action.inputs import refuse_secrets, secrets
from judge.action.judging import GitHubJudge, guarded
from judge.action.selection import Selector
from judge.errors import InfrastructureError, InputError
from judge.git import Repository
from judge.github.api import GitHub
from judge.github.connection import REPOSITORY, find_site
from judge.github.events import Trigger, parse_target
from judge.github.runner import Log
from judge.github.stamps import stamp
from judge.github.statuses import Gate
from judge.prose import code, listing
from judge.settings import Settings, apply, needing
from judge.settings.values import Trust
from judge.types.contest import Answer
from judge.types.verdict import Verdict

SOURCE = "the command line"


def judge_issue(
    target: str, candidates: tuple[str, ...], given: Mapping[str, object], *, post: bool, answers: Sequence[Answer] = ()
) -> tuple[Verdict, Mapping[str, str], InfrastructureError | None]:
    """The first contest's verdict, the base's templates, and what went wrong in posting."""
    if not post:  # asking for the verdict is the word that a fork waits for, and other people's code needs a sandbox
        given = {**given, "forks": given.get("forks") or "all"}
    flags = apply(Settings(), given, SOURCE)
    name, number = _target(target, bool(candidates))
    github = GitHub(find_site(name, os.environ))
    log, started = Log(sys.stderr, secrets(os.environ), annotate=False), stamp()
    url = f"{github.site.url}/issues/{number}" if number else github.site.url
    gate = Gate(github, url=url, started=started) if post else None
    with (
        guarded(gate, log),
        tempfile.TemporaryDirectory(prefix="judge-") as scratch,
        Repository.create(Path(scratch, "repository")) as repository,
    ):
        restrict = partial(_restrict, flags=flags, log=log)
        bases = Bases(github=github, repository=repository, given=given, source=SOURCE, restrict=restrict)
        selector = Selector(bases, gate)
        judge = GitHubJudge(
            bases=bases, selector=selector, log=log, gate=gate, started=started, prefer_container=False, answers=answers
        )
        contests, results = selector.select(Trigger(number=number, candidates=candidates), flags.status_name), []
        for contest in contests if post else contests[:1]:
            judge.claim(contest, commanded=False)
            results.append(judge.judge(contest))
            if post:
                judge.publish(results[-1], judge.latest(contest), asked=True, full_url="")
    if not results or not results[0].verdict:
        advice = "Name pull requests or branches with `--candidates`; run strangers' forks with `--forks all`."
        raise InputError(" ".join([f"There is nothing to judge for {code(target)}.", *selector.notices[:10], advice]))
    return (
        results[0].verdict,
        results[0].templates,
        (gate.refusal if gate else None) or next(iter(judge.problems), None),
    )


def _target(text: str, has_candidates: bool) -> tuple[str, int | None]:
    if has_candidates and REPOSITORY.fullmatch(text.strip()):
        return text.strip(), None
    repository, number = parse_target(text)
    if not repository:
        raise InputError(f"Name the repository too: {code(f'OWNER/REPO#{number}')}.")
    return repository, number


def _restrict(settings: Settings, flags: Settings, log: Log) -> Settings:
    """The repository may be anybody's."""
    ignored = [key for key in needing(Trust.OWN_REPOSITORY) if getattr(settings, key) != getattr(flags, key)]
    if ignored:
        shown = listing([code(key.replace("_", "-")) for key in ignored], len(ignored))
        log.info(f"Ignoring {shown} in the repository's settings: in a terminal, only flags give those.")
    restricted = replace(settings, **{key: getattr(flags, key) for key in ignored})
    refuse_secrets(restricted)
    return restricted
