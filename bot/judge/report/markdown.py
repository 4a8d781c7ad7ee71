"""The verdict as a comment: the marker, a template's page and the record, within a length."""

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import quote

from judge.errors import InputError
from judge.report.custom import render_custom
from judge.report.record import MARKER, record_comment, record_of
from judge.report.templating import BUILT_IN, TEMPLATE, Page, Templates
from judge.types.verdict import Verdict


def render_markdown(
    verdict: Verdict,
    *,
    templates: Mapping[str, str] | None = None,
    limit: int | None = None,
    full_url: str = "",
    reader: str = "",
) -> str:
    """`templates` holds the repository's own, by file name. Past `limit` characters, sections are left out."""
    record = _record(verdict, limit)
    notice = _notice(full_url)
    space = None if limit is None else limit - len(f"{MARKER}\n\n{record}")
    page = _page(verdict, templates or {}, space, len(notice), reader)
    return f"{MARKER}\n{page.text}{notice * page.shortened}\n{record}"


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
    if full_url.startswith(("https://", "http://")):
        return f"\n\n*Shortened to fit.* [Read the full verdict.]({quote(full_url, safe=':/?&=#%')})"
    return "\n\n*Shortened to fit. The verdict's JSON has everything.*"
