"""The verdict as a comment: the marker, a template's page and the record, within a length."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from judge.errors import InputError
from judge.report import brief as about
from judge.report import escaping, links, pile
from judge.report.custom import render_custom
from judge.report.record import MARKER, record_comment, record_of
from judge.report.templating import BUILT_IN, TEMPLATE, Page, Templates
from judge.report.tried import tried
from judge.types.verdict import Verdict

PILE_CHARACTERS = 20_000  # for up to 50 candidates; a larger pile gets more in proportion

_line = partial(escaping.markdown, in_table=False)


def render_markdown(
    verdict: Verdict,
    *,
    templates: Mapping[str, str] | None = None,
    limit: int | None = None,
    full_url: str = "",
    reader: str = "",
) -> str:
    """`templates` holds the repository's own, by file name. Past `limit` characters, sections are left out."""
    if pile.is_pile(verdict) and TEMPLATE not in (templates or {}):
        readable = max(PILE_CHARACTERS, PILE_CHARACTERS * len(verdict.ranking) // 50)
        limit, full_url = min(limit or readable, readable), ""  # the page behind the link is no longer than this one
    record = _record(verdict, limit)
    notice = _notice(full_url)
    space = None if limit is None else limit - len(f"{MARKER}\n\n{record}")
    page = _page(verdict, templates or {}, space, len(notice), reader)
    return f"{MARKER}\n{page.text}{notice * page.shortened}\n{record}"


def brief(verdict: Verdict, label: str, link: str) -> str:
    """The comment on one pull request of a pile. It has no record, so it changes only when its words do."""
    row = next(row for row in verdict.ranking if row.label == label)
    line = partial(_line, address_of=partial(links.address_of, row))
    address = links.web_address(link)
    paragraphs = [
        f"**{line(about.title(row, verdict))}**",
        "\n".join(f"- {line(point)}" for point in about.points(row, verdict)),
        f"[The verdict on all of them]({address})" if address else "",
    ]
    if row.feedback:
        note = escaping.fenced(row.feedback, "markdown", 8000)
        paragraphs.append(f"<details><summary>For its author or agent</summary>\n\n{note}\n\n</details>")
    return f"{MARKER}\n" + "\n\n".join(filter(None, paragraphs)) + "\n"


def try_reply(verdict: Verdict) -> str:
    """What each version gave for each input that was tried."""
    paragraphs = ["\n- ".join(map(_line, (each.heading, *each.outcomes))) for each in tried(verdict)]
    if not paragraphs:
        reasons = [row.problem for row in verdict.inputs if row.source == "try" and row.problem]
        reasons = reasons or [verdict.base_problem, *verdict.warnings[:3]]
        paragraphs = ["Nothing was tried.", *map(_line, filter(None, reasons))]
    return "\n\n".join(paragraphs) + "\n"


def _record(verdict: Verdict, limit: int | None) -> str:
    """The reader gets half of the room at least. Even without entries, a record tells a later run from an earlier."""
    whole = record_of(verdict)
    lines = (f"\n{record_comment(record)}\n" for record in (whole, replace(whole, entries=())))
    return next((line for line in lines if limit is None or len(line) <= limit // 2), "")


def _page(verdict: Verdict, templates: Mapping[str, str], space: int | None, notice: int, reader: str) -> Page:
    if TEMPLATE in templates:
        try:
            return render_custom(verdict, templates, space, notice, reader)
        except InputError as error:
            verdict = replace(verdict, warnings=(f"{error} The built-in template is used.", *verdict.warnings))
    return Templates({}).fit(BUILT_IN, verdict, space, notice, reader)


def _notice(full_url: str) -> str:
    if address := links.web_address(full_url):
        return f"\n\n*Shortened to fit.* [Read the full verdict.]({address})"
    return "\n\n*Shortened to fit. The verdict's JSON has everything.*"
