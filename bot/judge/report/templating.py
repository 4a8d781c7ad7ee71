"""Jinja's sandbox, with every value escaped for the place where the template puts it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from importlib.resources import files

from jinja2 import FunctionLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markdown_it import MarkdownIt
from markupsafe import Markup

from judge import prose
from judge.report import ballot, escaping, links, wording
from judge.report.view import DETAILS, context
from judge.types.verdict import RankedScorecard, Verdict

TEMPLATE = "verdict.md.j2"
BUILT_IN = "base"

_SLOT = re.compile("\ue000([0-9]+)\ue001")
_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")


@dataclass(frozen=True)
class Page:
    text: str
    shortened: bool = False


def built_in(name: str) -> str:
    return files("judge").joinpath("templates", name).read_text(encoding="utf-8")


class Templates(ImmutableSandboxedEnvironment):
    """A value is first written as a numbered slot; once the page's structure is known, the slots are filled."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._values: list[str] = []
        texts = {**sources, BUILT_IN: built_in(TEMPLATE)}
        super().__init__(
            # With a file name, a traceback says which template failed.
            loader=FunctionLoader(lambda name: (texts[name], name, None) if name in texts else None),
            autoescape=True,
            finalize=self._slot,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.filters.update(
            dict.fromkeys(("e", "escape", "forceescape"), self._slot),
            code=prose.code,
            name=prose.name,
            names=prose.names,
            counted=prose.count,
            figure=wording.figure,
            fenced=lambda text, language="", limit=4000: self._slot(_Block(escaping.fenced(text, language, limit))),
            command=lambda text: self._slot(_Block(escaping.fenced(text, "sh", len(text)))),
            patch=lambda text: self._slot(_Block(escaping.fenced_patch(text))),
            branch=wording.branch,
            tests=wording.tests,
            gate=wording.gate,
            dimension=wording.dimension,
            change=wording.change,
            mergeable=wording.mergeable,
            mergeable_heading=wording.mergeable_heading,
            reply=wording.reply,
            in_short=wording.in_short,
            in_order=wording.in_order,
            choices=ballot.choices,
            box=lambda question, option, letter: Markup(ballot.box(question.id, option, letter)),
            linked=lambda text, row: self._slot(_linked(text, row)),
            override=wording.override,
            procedure=wording.procedure,
        )

    def join_path(self, template: str, parent: str) -> str:
        """A template that extends its own name means the built-in one."""
        return BUILT_IN if template == parent == TEMPLATE else template

    def _slot(self, value: object) -> Markup:
        if isinstance(value, Markup):
            return value
        self._values.append("" if value is None else str(value))
        return Markup(f"\ue000{len(self._values) - 1}\ue001" if self._values[-1] else "")

    def fit(self, name: str, verdict: Verdict, space: int | None, notice: int, reader: str = "") -> Page:
        """The fullest page within `space`, of which a shortened one leaves `notice` free; else the shortest."""
        for room in DETAILS:
            shortened = room is not DETAILS[0]
            text = self.page(name, context(verdict, room, reader))
            if space is None or len(text) + notice * shortened <= space:
                break
        return Page(text, shortened)

    def page(self, name: str, values: Mapping[str, object]) -> str:
        lines = re.sub(r"\n{3,}", "\n\n", self.get_template(name).render(values).strip()).split("\n")
        places = [""] * len(lines)
        for token in _BLOCKS.parse("\n".join(lines)):
            if token.map and token.type in ("table_open", "html_block", "fence", "code_block"):
                places[token.map[0] : token.map[1]] = [token.type] * (token.map[1] - token.map[0])
        return "\n".join(self._fill(line, place) for line, place in zip(lines, places, strict=True))

    def _fill(self, line: str, place: str) -> str:
        def escaped(slot: re.Match[str]) -> str:
            value = self._values[int(slot[1])]
            if isinstance(value, _Block) and not place and slot[0] == line:
                return value
            if place == "html_block":
                return escaping.markup(value)
            if place in ("fence", "code_block") or line.count("`", 0, slot.start()) % 2:
                return _literal(value, place)
            write = partial(escaping.markdown, value, in_table=place == "table_open")
            return write(address_of=partial(links.address_of, value.row)) if isinstance(value, _Linked) else write()

        return _SLOT.sub(escaped, line)


class _Block(str):
    """A fenced block: safe as it is, on a line of its own."""

    def __str__(self) -> str:
        return self


class _Linked(str):
    """A sentence about one candidate, whose lines and checks become links."""

    row: RankedScorecard

    def __str__(self) -> str:
        return self


def _linked(sentence: str, row: RankedScorecard) -> str:
    linked = _Linked(sentence)
    linked.row = row
    return linked


def _literal(value: str, place: str) -> str:
    """A value inside a template's own code span or block."""
    text = escaping.plain(value).replace("`", "'").replace("~~~", "~ ~ ~") or " "
    return text.replace("|", r"\|") if place == "table_open" else text
