"""Putting one contest's result on GitHub, as things stand when the run ends."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from judge.errors import InfrastructureError
from judge.github import comments
from judge.github.api import GitHub
from judge.github.facts import RemoteCandidate, Status
from judge.github.maintainers import WAITING, ReviewedContest
from judge.github.statuses import Gate, worst_by_commit
from judge.model.verdict import Verdict
from judge.report.markdown import render_markdown
from judge.settings import Settings

CHANGED = "The contest changed while it was judged. If no new run starts, comment `/judge`."


@dataclass(frozen=True, kw_only=True)
class JudgedContest:
    verdict: Verdict | None  # None where nobody could run
    judged: ReviewedContest
    latest: ReviewedContest
    settings: Settings
    templates: Mapping[str, str]

    def markdown(self, limit: int, full_url: str = "") -> str:
        if self.verdict is None:
            return comments.NOBODY_LEFT
        return render_markdown(self.verdict, templates=self.templates, limit=limit, full_url=full_url)


def set_statuses(gate: Gate, result: JudgedContest) -> None:
    """The worst go first, so that the old and the new recommended candidate are never green together."""
    statuses = worst_by_commit(_statuses(result))
    newcomers = (head.commit for head in result.latest.heads if head.commit not in statuses)
    gate.settle(statuses, result.settings.status_name, unjudged=dict.fromkeys(newcomers, Status("pending", CHANGED)))


def _statuses(result: JudgedContest) -> Iterator[tuple[str, Status]]:
    rows = {row.label: row for row in (result.verdict.ranking if result.verdict else ())}
    for rival in result.judged.field.rivals:
        head, row = rival.head, rows.get(rival.head.label)
        if rival.at_home and row is None:
            yield head.commit, Status("pending", WAITING)
        elif rival.at_home and row:
            outdated = row.gate_state == "success" and _is_outdated(head, result)
            status = Status("pending", CHANGED) if outdated else Status(row.gate_state or "error", row.gate_reason)
            yield head.commit, status


def _is_outdated(head: RemoteCandidate, result: JudgedContest) -> bool:
    """Whether something that a pass can rest on has changed since the run began."""
    if result.settings.require_recommended:
        return not result.judged.same_as(result.latest)
    return result.judged.word_on(head.label) != result.latest.word_on(head.label)


def post_comments(
    github: GitHub, result: JudgedContest, *, asked: bool, started: str, full_url: str
) -> list[InfrastructureError]:
    """Comment everywhere that it can, and return what went wrong elsewhere."""
    body, problems = result.markdown(comments.MAX_COMMENT, full_url), []
    for number, create in comments.targets(result.latest, result.verdict, result.settings, asked).items():
        try:
            comments.post(github, number, body, known=result.latest.threads[number], create=create, started=started)
        except InfrastructureError as problem:
            problems.append(problem)
    return problems
