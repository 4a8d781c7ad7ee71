"""The verdict as a comment: the marker, a template's page and the record, within a length."""

from collections.abc import Mapping

from judge.model.verdict import Verdict
from judge.report.record import MARKER, record_comment, record_of
from judge.report.templating import BUILT_IN, TEMPLATE, Templates
from judge.report.view import ROOMS, context


def render_markdown(
    verdict: Verdict, *, templates: Mapping[str, str] | None = None, limit: int | None = None, full_url: str = ""
) -> str:
    """`templates` holds the repository's own, by file name. Past `limit` characters, sections are left out."""
    environment = Templates(templates or {})
    name = TEMPLATE if templates and TEMPLATE in templates else BUILT_IN
    record = record_comment(record_of(verdict))
    for room in ROOMS:
        page = environment.page(name, context(verdict, room))
        text = f"{MARKER}\n{page}\n\n{record}\n"
        if limit is None or len(text) <= limit:
            break
    return text
