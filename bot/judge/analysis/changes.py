"""Static analysis of all rivals at once, so that each analyser starts once and reads each change once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from judge.analysis.charges import charges, without_style
from judge.analysis.interface import api_breaks
from judge.analysis.litter import litter
from judge.analysis.needless import needless_code
from judge.analysis.project import Project
from judge.analysis.risky_calls import risky_calls
from judge.analysis.secrets import secrets
from judge.analysis.workflows import is_workflow, risky_edits
from judge.languages import LANGUAGES, branching, language_of, role_of, role_of_change
from judge.types.analysis import Analysis, Branching, Finding
from judge.types.contest import Blob, FileChange, Role

_Findings = dict[FileChange, tuple[Finding, ...] | None]


def analyse(patches: Sequence[Sequence[FileChange]], project: Project | None = None) -> list[Analysis]:
    """For each patch, what it introduces. A solution to a problem has no `project`."""
    sources = list(dict.fromkeys(change for patch in patches for change in _sources(patch)))
    sources.sort(key=lambda change: change.path)  # rivals' versions of a file in a row, while the base's is cached
    measured = {change: branching(change) for change in sources}
    found = _findings(sources)
    found |= _in_added_lines([change for change, findings in found.items() if findings is None and change.before])
    analyses = [_analysis(patch, measured, found) for patch in patches]
    if project is None:
        return analyses
    return [_in_project(analysis, patch, project) for analysis, patch in zip(analyses, patches, strict=True)]


def _in_project(analysis: Analysis, patch: Sequence[FileChange], project: Project) -> Analysis:
    analysis, sources = without_style(analysis), list(_sources(patch))
    stray = {finding.path for finding in litter(patch) if not finding.line}
    meant = [change for change in sources if change.path not in stray]
    facts = (*api_breaks(sources, patch, project), *needless_code(meant, patch, project), *charges(analysis))
    return replace(analysis, facts=facts)


def _in_added_lines(changes: Sequence[FileChange]) -> _Findings:
    """Where the base's version cannot be read, only the line tells a new fault from an old one."""
    whole = _findings([replace(change, before=None) for change in changes])
    found: _Findings = {}
    for change in changes:
        if (findings := whole[replace(change, before=None)]) is not None:
            found[change] = tuple(finding for finding in findings if finding.line in change.added)
    return found


def _file(blob: Blob | None) -> Blob | None:
    return blob if blob and blob.mode.startswith("100") else None


def _sources(patch: Sequence[FileChange]) -> Iterator[FileChange]:
    """Links and submodules hold no code, and a file that only now becomes source is all new."""
    for change in patch:
        if role_of_change(change) is Role.SOURCE and (_file(change.before) or _file(change.after)):
            was_source = not change.old_path or role_of(change.old_path) is Role.SOURCE
            yield replace(change, before=_file(change.before) if was_source else None, after=_file(change.after))


def _findings(changes: Sequence[FileChange]) -> _Findings:
    found: _Findings = {}
    for language in LANGUAGES:
        if own := [change for change in changes if language_of(change.path) is language]:
            found.update(zip(own, language.findings(own), strict=True))
    return found


def _analysis(
    patch: Sequence[FileChange],
    measured: dict[FileChange, tuple[Branching, ...] | None],
    found: _Findings,
) -> Analysis:
    sources = list(_sources(patch))
    linted = [change for change in sources if found.get(change) is not None]
    counted = [change for change in sources if measured[change] is not None and found.get(change, ()) is not None]
    findings = [*_not_moved(sources, found), *litter(patch)]
    edited = [change for change in sources if change.after and change.after != change.before]
    skimmed = [change for change in edited if not language_of(change.path)]
    findings += [finding for change in skimmed for finding in risky_calls(change)]
    guarded = [change.path for change in linted]
    base_texts = [change.before.text for change in patch if change.before]
    for change in patch:
        leaked = list(secrets(change, base_texts))
        risks = risky_edits(change) if is_workflow(change.path) else None
        findings += [*leaked, *(risks or ())]
        guarded += [change.path] if leaked or risks is not None else []
    return Analysis(
        findings=tuple(findings),
        branching=tuple(entry for change in counted for entry in measured[change] or ()),
        analysed={
            "complexity": tuple(change.path for change in counted),
            "readability": tuple(change.path for change in linted),
            "security": tuple(dict.fromkeys(guarded)),
        },
        unreadable=tuple(change.path for change in edited if found.get(change, ()) is None),
        skimmed=tuple(change.path for change in skimmed),
        source_lines=sum(len(change.added) + len(change.removed) for change in sources),
    )


def _neighbourhoods(blob: Blob | None) -> dict[int, list[tuple[str, str]]]:
    """Each line paired with the one before it, and with the one after: a line alone is too easily the same."""
    lines = enumerate(blob.text.split("\n") if blob else (), 1)
    filled = [(number, line.strip()) for number, line in lines if line.strip()]
    texts = ["", *(text for _, text in filled), ""]
    return {number: [(texts[at], text), (text, texts[at + 2])] for at, (number, text) in enumerate(filled)}


def _not_moved(sources: Sequence[FileChange], found: _Findings) -> Iterator[Finding]:
    """The findings, without those in code that the patch took out of another file."""
    if len(sources) < 2 or not any(map(found.get, sources)):
        yield from (finding for change in sources for finding in found.get(change) or ())
        return
    removed = {}
    for change in sources:
        around = _neighbourhoods(change.before if change.removed else None)
        removed[change] = Counter(pair for line in change.removed for pair in around.get(line, ()))
    everywhere = Counter(pair for pairs in removed.values() for pair in pairs.elements())
    for change in filter(found.get, sources):
        around = _neighbourhoods(change.after)
        moved = {}
        for finding in found[change] or ():
            if finding.line not in moved:
                pairs = around.get(finding.line, [])
                moved[finding.line] = any(everywhere[pair] > removed[change][pair] for pair in pairs)
                everywhere.subtract(pairs)
            # A move can itself leave a name unused or undefined.
            if not moved[finding.line] or finding.rule in ("F401", "F821"):
                yield finding
