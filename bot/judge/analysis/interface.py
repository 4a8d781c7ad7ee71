"""Public names and parameters that a patch takes away, although the issue does not ask for that."""

import re
from collections.abc import Iterator, Sequence

from judge.analysis.project import Project, is_shipped
from judge.languages import LANGUAGES, language_of
from judge.languages.outline import Break
from judge.languages.protocol import ProjectFiles
from judge.types.contest import FileChange
from judge.types.facts import Fact

_MOST_LISTED = 10
_MANUAL = re.compile(r"docs?/.*\.(?:rst|txt|md)")
_ENTRY, _FEWEST_ENTRIES = re.compile(r"\.\. (?:py:)?(?:function|method|class)::"), 50
_GENERATED_ENTRIES = re.compile(r"auto(?:module|class|function|summary)(?:::|\})|^::: ", re.MULTILINE)
_DO = r"(?:remov(?:e|ing|al of)|renam(?:e|ing)|delet(?:e|ing)|drop(?:ping)?|replac(?:e|ing)|mov(?:e|ing)|get rid of)"
_DONE = (
    r"(?:(?:should|must|can|could|to) (?:go\b|be (?:removed|renamed|deleted|dropped|replaced|moved|called|private)))"
)
_RESHAPES = r"\b(?:requir|mandatory|keyword.only|positional|signature|reorder|swap|add (?:an? |the )?`)"
_REFUSAL = re.compile(r"\b(?:not|never|without|avoid)\b|n['’]t\b", re.IGNORECASE)
# In "remove duplicates in `unique`" it is not `unique` that goes.
_ELSEWHERE = r"(?!\b(?:in|from|when|by|with|inside|for|to|so|of|if)\b)"
# A list goes with the sentence that leads into it.
_SENTENCE_END = re.compile(r"[.!?;]\s|\n(?!\s*[-*] )\s*\n")


def api_breaks(sources: Sequence[FileChange], patch: Sequence[FileChange], project: Project) -> Iterator[Fact]:
    paths = {path for change in sources for path in (change.path, change.base_path) if is_shipped(path)}
    after, found = project.after(patch), list[Break]()
    for language in LANGUAGES:
        if own := [path for path in paths if language_of(path) is language]:
            found += language.api_breaks(project.base, after, own)
    if found and (documented := _names_in_the_reference(project.base)):
        found = [each for each in found if not each.path.endswith(".py") or each.name.rpartition(".")[2] in documented]
    asked = [each for each in found if is_asked_for(each, project.issue)]
    unasked = [each for each in dict.fromkeys(found) if not any(_follows(each, cause) for cause in asked)]
    removed = [each for each in unasked if each.change == "removed"]
    breaks = [each for each in unasked if not any(_follows(each, cause) and each != cause for cause in removed)]
    if breaks:
        listed = [{"name": each.name, "parameter": each.parameter, "change": each.change} for each in breaks]
        values = {"breaks": listed[:_MOST_LISTED], "count": len(breaks)}
        yield Fact("api-break", path=breaks[0].path, line=breaks[0].line, values=values)


def _names_in_the_reference(base: ProjectFiles) -> frozenset[str]:
    """The words of a reference that is written entry by entry, and so says what is public. Empty if there is none."""
    text = "\n".join(base.read(path) for path in base.paths if _MANUAL.fullmatch(path))
    is_by_hand = len(_ENTRY.findall(text)) >= _FEWEST_ENTRIES and not _GENERATED_ENTRIES.search(text)
    return frozenset(re.findall(r"\w+", text) if is_by_hand else ())


def _follows(one: Break, cause: Break) -> bool:
    """A renamed parameter is also a new required one, a removed one moves the rest, and a type takes its members."""
    if cause.parameter:
        return one == cause or (one.name == cause.name and one.change in ("moved", "required"))
    return one == cause or one.name.startswith(f"{cause.name}.")


def is_asked_for(change: Break, issue: str) -> bool:
    name = rf"(?-i:\b{re.escape(change.parameter or change.name.rpartition('.')[2])}\b)"
    asks = rf"\b{_DO}\b(?:{_ELSEWHERE}.){{0,300}}?{name}|{name}.{{0,80}}?{_DONE}"
    if change.change != "removed":
        asks += rf"|{name}.{{0,80}}?{_RESHAPES}|{_RESHAPES}.{{0,80}}?{name}"
    for sentence in _SENTENCE_END.split(issue):
        found = re.search(asks, sentence, re.IGNORECASE | re.DOTALL)
        if found and not _REFUSAL.search(sentence[max(0, found.start() - 15) : found.start()]):
            return True
    return False
