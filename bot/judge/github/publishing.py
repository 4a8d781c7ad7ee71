"""Putting one contest's result on GitHub, as things stand when the run ends."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from judge.errors import InfrastructureError
from judge.github import comments
from judge.github.api import GitHub
from judge.github.connection import RefusedError
from judge.github.facts import HANDFUL, Status
from judge.github.maintainers import ReviewedContest
from judge.github.statuses import SEALED, Gate, worst_by_commit
from judge.report.markdown import brief, render_markdown
from judge.settings import Settings
from judge.types.verdict import Verdict

CHANGED = "The contest changed while it was judged. If no new run starts, comment `/judge`."


@dataclass(frozen=True, kw_only=True)
class JudgedContest:
    verdict: Verdict | None  # None where nobody could run
    contest: ReviewedContest  # as it was when it was judged
    settings: Settings
    templates: Mapping[str, str]

    def markdown(self, limit: int, full_url: str = "", reader: str = "") -> str:
        if self.verdict is None:
            return comments.NOBODY_LEFT
        return render_markdown(self.verdict, templates=self.templates, limit=limit, full_url=full_url, reader=reader)


def set_statuses(gate: Gate, judged: JudgedContest, latest: ReviewedContest, seal: str) -> None:
    """The worst go first, so that the old and the new recommended candidate are never green together."""
    statuses = worst_by_commit(_statuses(judged, latest))
    new = (candidate.commit for candidate in latest.reported if candidate.commit not in statuses)
    unjudged = dict.fromkeys(new, Status("pending", CHANGED))
    seals = dict.fromkeys((candidate.commit for candidate in judged.contest.reported[:SEALED]), seal)
    gate.settle(statuses, judged.settings.status_name, unjudged=unjudged, seals=seals)


def _statuses(judged: JudgedContest, latest: ReviewedContest) -> Iterator[tuple[str, Status]]:
    rows = {row.label: row for row in (judged.verdict.ranking if judged.verdict else ())}
    for candidate in judged.contest.found.reported_here:
        if (row := rows.get(candidate.label)) is None:
            yield candidate.commit, Status("pending", judged.contest.waiting[candidate.label])
        elif row.gate_state == "success" and _is_outdated(candidate.label, judged, latest):
            yield candidate.commit, Status("pending", CHANGED)
        else:
            yield candidate.commit, Status(row.gate_state or "error", row.gate_reason)


def _is_outdated(label: str, judged: JudgedContest, latest: ReviewedContest) -> bool:
    """Whether something that a pass can rest on has changed since the run began."""
    if judged.settings.require_recommended:
        return judged.contest.digest != latest.digest
    return judged.contest.decisions_on(label) != latest.decisions_on(label)


def post_comments(
    github: GitHub, judged: JudgedContest, latest: ReviewedContest, *, asked: bool, started: str, full_url: str
) -> list[InfrastructureError]:
    """Comment everywhere that it can, and return what went wrong elsewhere.

    Past a handful of rivals only the first place that takes it gets the whole verdict, and the rest a few lines each.
    """
    problems: list[InfrastructureError] = []
    verdict, link = judged.verdict, ""
    known = {thread.subject.number: thread.comments for thread in latest.found.threads}
    for receipt in latest.answers.unposted:
        try:
            comments.post_receipt(github, receipt)
        except RefusedError as problem:
            problems.append(problem)
    for number, create in comments.targets(latest, verdict, judged.settings, asked).items():
        if verdict and link:
            body = brief(verdict, f"#{number}", link)
        else:
            body = judged.markdown(comments.MAX_COMMENT, full_url, reader=f"#{number}")
        try:
            posted = comments.post(github, number, body, known=known[number], create=create, started=started)
        except InfrastructureError as problem:
            problems.append(problem)
            continue
        if posted and not link and verdict and len(verdict.ranking) > HANDFUL:
            if comments.is_newer(posted, started):
                break  # the short comments carry no time, so they follow this one
            link = f"{github.site.url}/issues/{number}#issuecomment-{posted.id}"
    return problems
