import dataclasses
import re
from enum import Enum
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.prose import code, value
from judge.report import escaping
from judge.report.markdown import render_markdown
from judge.report.record import MARKER, read_record, record_comment, record_of
from judge.report.text import render_text
from judge.types.verdict import InputRow
from tests.report import samples
from tests.report.rendered import Rendered

PIECES = [
    *"`|\\*_[]()<>&~#!-+=:$@ \n\r\t\0\x1b\u202e\u2028\ue000\ue001é1a.",
    *["``", "```", "~~~", "\\|", "\n\n", "    ", "1. ", "- [ ] ", "---", "[^1]", "&#64;name", "&lt;", "\ue0000\ue001"],
    *["@name", "@org/team", "a@example.com", "www.example.com", "https://example.com", "<https://example.com>"],
    *["[a](https://example.com)", "![a](b)", "<img src=x>", "</details>", "</summary>", "</code>", "<!--", "-->"],
    *["#12", "fixes #12", "Closes: #12", "resolves ", "owner/repo#12", "GH-12", ":tada:", "[bold red]"],
    *[
        "::error::x",
        "\n::stop-commands::x",
        "##[error]x",
        "\x1b[2J",
        MARKER,
        record_comment(record_of(samples.problem())),
    ],
]
hostile = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join)


def assert_inert(text):
    assert "##[" not in text
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())
    assert text.replace("\n", "").isprintable()


def assert_nothing_active(prose):
    assert not re.search(r"@|\$|://|www\.|\w#\d|gh-\d|:tada:", prose, re.IGNORECASE)
    assert not re.search(r"(close[sd]?|fix(e[sd])?|resolve[sd]?)[\s:]*#\d", prose, re.IGNORECASE)


def poisoned(value, poison):
    """`value` with `poison` around every string that is not one of a few fixed words."""
    if dataclasses.is_dataclass(value):
        fixed = ("kind", "confidence", "gate_state", "scoring", "shows", "source", "placed_by")
        if isinstance(value, InputRow):
            fixed += ("problem",)  # with one, its values are not shown
        names = [field.name for field in dataclasses.fields(value) if field.name not in fixed]
        return dataclasses.replace(value, **{name: poisoned(getattr(value, name), poison) for name in names})
    if isinstance(value, tuple):
        return tuple(poisoned(item, poison) for item in value)
    if isinstance(value, dict):
        return {poisoned(key, poison): poisoned(item, poison) for key, item in value.items()}
    return f"{poison}{value}{poison}" if isinstance(value, str) and not isinstance(value, Enum) else value


@settings(max_examples=600)
@given(hostile)
def test_a_sentence_adds_nothing_to_a_paragraph_or_a_table(sentence):
    alone = Rendered(escaping.markdown(sentence, in_table=False))
    assert alone.structure in ([], ["p"])
    table = Rendered(f"| a | b |\n|---|---|\n| {escaping.markdown(sentence)} | last |\n")
    assert table.structure == ["table", "thead", "tr", "th", "th", "tbody", "tr", "td", "td"]
    assert table.text.split() == ["a", "b", *alone.text.split(), "last"]
    summary = Rendered(f"<details><summary>{escaping.markup(sentence)}</summary></details>")
    assert summary.structure == ["details", "summary"]
    for page in (alone, table, summary):
        assert not page.comments
        assert_nothing_active(page.prose)
    assert_inert(escaping.plain(sentence))


@settings(max_examples=200)
@given(hostile)
def test_a_log_cannot_leave_its_block(log):
    page = Rendered(f"{escaping.fenced(log)}\n\nafter")
    assert page.tags == ["pre", "code", "p"]
    assert page.prose.strip("\0\n") == "after"
    assert_inert(escaping.fenced(log))


@pytest.mark.parametrize("text", ["a|b", "a\\|b", "__init__.py", "<T> & *p", "1. x", "- x", "# x", "é [x](y)", "\\"])
def test_ordinary_text_reads_as_it_was_written(text):
    for sentence in (text, code(text)):
        assert Rendered(escaping.markdown(sentence, in_table=False)).text.strip() == text
        assert Rendered(f"| {escaping.markdown(sentence)} |\n|---|").text.strip() == text
        assert escaping.plain(sentence) == text


@settings(max_examples=600)
@given(hostile.filter(lambda text: text and text.isprintable() and "##[" not in text and "agent-pr-judge" not in text))
def test_a_value_is_shown_as_it_is(text):
    sentence = f"Got {code(text, 1000)}."
    paragraph = Rendered(escaping.markdown(sentence, in_table=False))
    cell = Rendered(f"| {escaping.markdown(sentence)} |\n|---|")
    summary = Rendered(f"<details><summary>{escaping.markup(sentence)}</summary></details>")
    for page in (paragraph, cell, summary, Rendered(sentence)):  # a sentence in the JSON is Markdown too
        assert page.text.strip() == f"Got {text}."
    assert escaping.plain(sentence) == f"Got {text}."


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("'`id`'", "'`id`'"),
        ("  indented ", "  indented "),
        ("::1", "::1"),
        ("<!-- a -->", "<!-- a -->"),
        ("a\nb\n", r"a\nb\n"),
        ("\x1b[31mred\t\xa0", r"\x1b[31mred\t\xa0"),
        ("start" + "-" * 5000 + "end", "start" + "-" * 15 + "…" + "-" * 16 + "end"),
    ],
    ids=["backticks", "spaces", "colons", "html", "lines", "invisible", "long"],
)
def test_no_character_of_a_value_is_lost(text, shown):
    assert Rendered(escaping.markdown(value(text, 40))).text == f"{shown}\n"


def test_a_number_stays_a_link_but_not_after_a_closing_keyword():
    assert escaping.markdown("#1 beats #2, and (#3) fixes #4.") == "#1 beats #2, and (#3) fixes `#4.`"


@pytest.mark.parametrize(
    "sample", [samples.everything(), samples.lone(), samples.pile((2, 2))], ids=["few", "lone", "pile"]
)
@settings(max_examples=15)
@given(hostile)
def test_no_string_in_a_verdict_changes_the_comment(sample, poison):
    verdict = poisoned(sample, f"{poison}x{poison}")
    with mock.patch("judge.report.markdown.PILE_CHARACTERS", 10**6):  # longer names must not cost it a section
        body = render_markdown(verdict)
    page, harmless = Rendered(body), Rendered(render_markdown(poisoned(sample, "x")))
    assert set(page.tags) <= set(harmless.tags)
    for tag in ("table", "tr", "td", "details", "summary", "li", "pre", "blockquote", "input"):
        assert page.tags.count(tag) == harmless.tags.count(tag), tag
    assert len(page.comments) == body.count("<!-- agent-pr-judge") == len(harmless.comments)
    assert read_record(body) == record_of(verdict)
    assert_nothing_active(page.prose)
    assert_inert(body.replace("\t", " "))  # a patch keeps its tabs
    assert_inert(render_text(verdict))
