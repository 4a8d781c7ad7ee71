"""Reading the project's own checks for a contest."""

from collections.abc import Mapping
from dataclasses import replace

from judge.action.bases import Bases
from judge.github import checks
from judge.github.checks import OwnJob
from judge.github.facts import Check, CheckState
from judge.github.maintainers import ReviewedContest
from judge.github.snapshot import Snapshot

_WORKFLOWS = ".github/workflows/"


def with_checks(
    contest: ReviewedContest, snapshot: Snapshot, bases: Bases, environment: Mapping[str, str]
) -> ReviewedContest:
    base = contest.found.key.base
    heads = snapshot.checks(candidate.commit for candidate in contest.running)
    if heads and snapshot.github.checks_refused:
        contest = replace(contest, warnings=(*contest.warnings, checks.UNREAD))
    gate_name = bases.settings(base).status_name.lower()
    ours = _own_jobs(bases, base, environment) if any(heads.values()) else []

    def theirs(found: list[Check]) -> list[Check]:
        others = (check for check in found if check.name.lower() != gate_name)
        return checks.current(check for check in others if not any(job.made(check) for job in ours))

    heads = {commit: theirs(found) for commit, found in heads.items()}
    on_base = []
    if any(check.state is CheckState.FAILED for found in heads.values() for check in found):
        listed = bases.repository.git("rev-list", "--first-parent", f"-{checks.BASE_COMMITS}", bases.commit(base))
        on_base = [theirs(found) for found in snapshot.checks(listed.decode().split()).values()]
    facts = (fact for each in contest.running for fact in checks.facts_of(each.label, heads[each.commit], on_base))
    return replace(contest, checks=tuple(facts))


def _own_jobs(bases: Bases, base: str, environment: Mapping[str, str]) -> list[OwnJob]:
    repository, commit = bases.repository, bases.commit(base)
    paths = (path for path in repository.entries(commit) if path.startswith(_WORKFLOWS))
    texts = {path: blob.text for path in paths if (blob := repository.read(commit, path))}
    action_names = ["/agent-pr-judge", *filter(None, [environment.get("GITHUB_ACTION_REPOSITORY")])]
    jobs = list(checks.own_jobs(texts, action_names))
    if this_job := environment.get("GITHUB_JOB"):  # its workflow may not be on the base yet
        jobs.append(OwnJob(environment.get("GITHUB_WORKFLOW", ""), this_job))
    return jobs
