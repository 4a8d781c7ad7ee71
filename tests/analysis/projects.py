"""The analysis of one patch to a small project."""

from judge.analysis import analyse
from judge.analysis.project import Project
from judge.languages.protocol import ProjectFiles
from tests.languages.changes import blob, change


def analysed(base, edits, issue=""):
    """`edits` holds each changed file's new text, or None for one that is deleted."""
    files = ProjectFiles(frozenset(base), lambda path: blob(base[path]).text)
    patch = [change(path, base.get(path), text) for path, text in edits.items()]
    return analyse([patch], Project("base", files, issue))[0]


def facts(base, edits, issue=""):
    return {fact.id: fact for fact in analysed(base, edits, issue).facts}
