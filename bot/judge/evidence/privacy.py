"""Whether a test depends on how the code is written. A rival that is written otherwise may fail it and be right.

A private module is only a way in: a test may import one, patch a public name in it, or build an object from it.
What it checks must be something that the project exports or documents.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath

from judge.evidence.candidate_files import CandidateFiles, words_in
from judge.evidence.examples.extract import visible
from judge.languages import language_of, role_of
from judge.languages.protocol import Definition
from judge.types.contest import Role

_PRIVATE = re.compile(r"_+[A-Za-z]\w*(?<!_)", re.ASCII)  # not `__len__`, nor a hook such as `_repr_html_`
_MANGLED = re.compile(r"_[A-Z][A-Za-z0-9]*(?=__)")
_PUBLIC_IN_PYTHON = frozenset({"_replace", "_asdict", "_fields", "_field_defaults", "_make", "_exit", "_getframe"})
_TAKES_A_NAME = re.compile(r"(?:get|set|has|del)attr|attrgetter|patch|vars|__dict__|spy\w*|stub|method|__[gs]et__")
_INSPECTS_CODE = frozenset({"getsource", "getsourcelines", "findsource", "__code__", "get_instructions", "Bytecode"})
_READS_A_FILE = frozenset({"open", "read_text", "read_bytes", "readFile", "readFileSync", "ReadFile"})
_IMPORT = re.compile(r"^\s*from +([\w.]+) +import +(\([^)]*|.*)|\{([^{}]*)\} *(?:from|= *require)\b", re.MULTILINE)
_FRAME = re.compile(r'^\s*(?:File ".*", line \d+.*\n.*|at .*:\d+:\d+\)?\s*$)', re.MULTILINE)
_HISTORY = re.compile(r"change|news|history|release", re.IGNORECASE)


@lru_cache(maxsize=4096)
def is_private(test: Definition, text: str, author: CandidateFiles, issue: str) -> bool:
    """`text` is that of the test's file."""
    issue = _FRAME.sub("", visible(issue))  # a traceback names private functions without asking for them
    asked = words_in(issue)
    if test.words & _INSPECTS_CODE - asked or _reads_source(test, text, author):
        return True
    methods = (name for name in sorted(test.words & _hidden_methods(author)) if f".{name}(" in text)
    if any(not re.search(rf"[.`]{name}\b", issue) and not _is_documented(name, author) for name in methods):
        return True
    names = {*_private_names(test, text), *_checked_internals(test, text)} - _PUBLIC_IN_PYTHON
    return any(_is_internal(name, author) for name in sorted(names - asked))


@lru_cache(maxsize=256)
def _hidden_methods(author: CandidateFiles) -> frozenset[str]:
    """Those of the classes that a changed private module keeps to itself."""
    hidden, offered = set[str](), set[str]()
    for change in author.source_changes:
        language, is_hidden = language_of(change.path), re.search(r"(?:^|/)_[a-z]", change.path)
        for each in language.signatures(change.path, change.after.text) if language and change.after else ():
            names = hidden if each.owner and is_hidden and not _is_offered(each.owner, author) else offered
            names.add(each.name)
    return frozenset(name for name in hidden - offered if not name.startswith("_"))


def _reads_source(test: Definition, text: str, author: CandidateFiles) -> bool:
    if test.words.isdisjoint(_READS_A_FILE):
        return False
    changed = [PurePosixPath(path) for path in author.traced]
    if "__file__" in test.words and any(f"{path.stem}.__file__" in text for path in changed):
        return True
    named = {PurePosixPath(string).name for string in test.strings}
    writes_its_own = any(word.startswith("write") for word in test.words)
    return not writes_its_own and any(path.name in named for path in changed)


def _private_names(test: Definition, text: str) -> Iterator[str]:
    """Those that it takes from elsewhere: as a member, by an import, or in a string."""
    imported = words_in(" ".join(python + javascript for _, python, javascript in _IMPORT.findall(text)))
    for word in filter(_PRIVATE.fullmatch, test.words):
        is_own = re.search(rf"\b(?:def|class|function|as) +{word}\b|\b(?:self|cls|this)\.{word} *[:=](?!=)", text)
        if not is_own and (word in imported or re.search(rf"\.{word}\b", text)):
            yield _MANGLED.sub("", word)
    if any(map(_TAKES_A_NAME.fullmatch, test.words)):
        yield from (word for string in test.strings for word in string.split(".") if _PRIVATE.fullmatch(word))


def _checked_internals(test: Definition, text: str) -> Iterator[str]:
    """The functions of a private module whose results it asserts."""
    checks = "\n".join(test.assertions)
    for module, names, _ in _IMPORT.findall(text):
        if "._" in module:
            yield from (
                name for name in words_in(names) if name.islower() and re.search(rf"(?<![\w.]){name}\(", checks)
            )


def _is_internal(name: str, author: CandidateFiles) -> bool:
    """The project's source has the name, and does not offer it to its users."""
    if any(f"/{name}." in f"/{path}" or f"/{name}/" in f"/{path}" for path in (*author.base.paths, *author.traced)):
        return False
    files = author.base.search(rf"\b{name}\b")
    is_in_source = name in author.introduced.names or any(role_of(path) is Role.SOURCE for path in files)
    return is_in_source and not _is_offered(name, author)


def _is_offered(name: str, author: CandidateFiles) -> bool:
    files = author.base.search(rf"\b{name}\b")
    is_exported = not name.startswith("_") and any(path.endswith("__init__.py") for path in files)
    return is_exported or any(map(_is_manual, files))


def _is_documented(method: str, author: CandidateFiles) -> bool:
    return any(map(_is_manual, author.base.search(rf"[.`]{method}\b")))


def _is_manual(path: str) -> bool:
    return role_of(path) is Role.DOCS and not _HISTORY.search(path)
