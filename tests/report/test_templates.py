import re
from dataclasses import replace
from pathlib import Path

import pytest

from judge.report import custom
from judge.report.markdown import render_markdown
from judge.report.record import MARKER, read_record
from judge.report.templating import BUILT_IN, Templates
from tests.report import samples
from tests.report.rendered import Rendered

MANUAL = (Path(__file__).parents[2] / "docs/templates.md").read_text(encoding="utf-8")


def render(source, verdict=None, **options):
    return render_markdown(verdict or samples.usual(), templates={"verdict.md.j2": source}, **options)


def footer(text):
    return f'{{% extends "base" %}}\n{{% block footer %}}\n{text}\n{{% endblock %}}'


def test_the_manuals_example_changes_only_its_blocks():
    example = re.search(r"```jinja\n(.*?)```", MANUAL, re.DOTALL)[1]
    body = render("\ufeff" + example.replace("\n", "\r\n"))
    assert "| Test |" not in body
    assert "Ask in the team's channel before you merge #102." in body
    assert body.startswith(render_markdown(samples.usual()).partition("| Test |")[0])


def test_the_manual_lists_every_block():
    assert all(f"| `{block}` |" in MANUAL for block in Templates({}).get_template(BUILT_IN).blocks)


def test_a_template_may_extend_its_own_name_and_include_its_neighbours():
    source = footer('{% include "note.md" %}').replace('"base"', '"verdict.md.j2"')
    body = render_markdown(samples.usual(), templates={"verdict.md.j2": source, "note.md": "A note."})
    assert "**Merge #102" in body
    assert "A note." in body


def test_a_template_cannot_lose_the_marker_or_the_record():
    body = render("Only this.")
    assert body.startswith(f"{MARKER}\nOnly this.\n")
    assert read_record(body).recommended == "#102"


def test_values_are_escaped_for_wherever_a_template_puts_them():
    places = "X\n\n`X`\n\n| X | `X` |\n|---|---|\n\n<details><summary>X</summary></details>\n\n```\nX\n```\n\nY"
    source = places.replace("X", "{{ verdict.problem }}").replace("Y", "{{ verdict.problem | e }}")
    page = Rendered(render(source, replace(samples.usual(), problem="`<b>|` <i> @name [a](b)\n```")))
    assert page.structure == ["p", "p", "table", "thead", "tr", "th", "th", "details", "summary", "pre", "p"]
    assert "@name" not in page.prose


@pytest.mark.parametrize(
    ("source", "warning"),
    [
        (footer("{% if %}"), "Line 3 of verdict.md.j2 fails: Expected an expression"),
        (footer("{{ winner }}"), "Line 3 of verdict.md.j2 fails: 'winner' is undefined"),
        (footer("{{ verdict.__class__.__mro__ }}"), "Line 3 of verdict.md.j2 fails: access to attribute"),
        (footer("{% include '../missing' %}"), "Line 3 of verdict.md.j2 fails"),
        (footer("{{ 'a' * (rows | length) * 10**9 }}"), "Line 3 of verdict.md.j2 fails: MemoryError"),
        (footer("{% for n in range(2000) %}long {% endfor %}"), "writes more than fits"),
        ("", "writes nothing"),
        ("a" * 300_000, "longer than the limit"),
    ],
    ids=["syntax", "undefined", "unsafe", "missing", "memory", "output", "empty", "source"],
)
def test_a_broken_template_gives_the_built_in_one_and_a_warning(source, warning):
    text = Rendered(render(source, limit=8000)).text
    assert text.strip().startswith("Merge #102")
    assert warning in text


def test_an_endless_template_is_stopped(monkeypatch):
    monkeypatch.setattr(custom, "MAX_CPU_SECONDS", 1)
    body = render(footer("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"))
    assert "did not finish within its limits" in body
