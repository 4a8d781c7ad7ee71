"""The names that a JavaScript package exports from its entry points, and those that a change takes away."""

import posixpath
import re
from collections.abc import Collection, Iterator

from ast_grep_py import SgNode

from judge.languages import trees
from judge.languages.javascript.layout import SUFFIXES
from judge.languages.javascript.manifest import parsed
from judge.languages.javascript.syntax import parse
from judge.languages.layout import file_name, is_generated
from judge.languages.outline import Break
from judge.languages.protocol import ProjectFiles
from judge.languages.trees import field, of_kind, parts

_UNKNOWN = "*"  # it exports names that cannot be told from its text
_SUFFIX = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_COMMON_EXPORT = re.compile(r"(?:module\.)?exports(?:\.(\w+))?")
_REQUIRE = re.compile(r"""require\(['"](.*)['"]\)""")


def api_breaks(before: ProjectFiles, after: ProjectFiles, changed: Collection[str]) -> Iterator[Break]:
    for manifest in sorted(path for path in before.paths & after.paths if file_name(path) == "package.json"):
        folder = manifest.removesuffix("package.json")
        if not any(path.startswith(folder) for path in changed):
            continue
        entries = dict(_entries(after, folder))
        for key, entry in _entries(before, folder):
            kept = _exports(after, entries[key], set()) if key in entries else {_UNKNOWN}
            lost = set() if _UNKNOWN in kept else _exports(before, entry, set()) - kept - {_UNKNOWN}
            yield from (Break(path=entry, name=name) for name in sorted(lost) if not name.startswith("_"))


def _entries(files: ProjectFiles, folder: str) -> Iterator[tuple[str, str]]:
    """The source file behind each way to import the package. An application has none."""
    manifest = parsed(files.read(f"{folder}package.json"))
    fields = {key: manifest[key] for key in ("main", "module", "exports") if key in manifest}
    for key, target in () if manifest.get("private") else _targets("", fields or {"main": "index"}):
        path = posixpath.normpath(target)
        built_from = path.partition("/")[2] or path
        guesses = (_module(files, folder + guess) for guess in (path, f"src/{built_from}", built_from))
        if source := next(filter(None, guesses), ""):
            yield key, source


def _targets(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for inner, target in value.items():
            yield from _targets(f"{key} {inner}", target)


def _module(files: ProjectFiles, path: str) -> str:
    stem = _SUFFIX.sub("", path)
    guesses = [path, *(start + suffix for start in (stem, f"{stem}/index") for suffix in (*SUFFIXES, ".d.ts"))]
    return next(
        (each for each in guesses if each in files.paths and each.endswith(SUFFIXES) and not is_generated(each)), ""
    )


def _exports(files: ProjectFiles, path: str, seen: set[str]) -> set[str]:
    if path in seen:
        return set()
    root = parse(path, files.read(path)) if path else None
    if root is None:
        return {_UNKNOWN}
    seen.add(path)
    names, sources = set[str](), []
    for statement in parts(root):
        if statement.kind() == "export_statement":
            own = set(_declared(statement))
            names |= own
            sources += (
                [field(statement, "source")[1:-1]] if "*" in (each.kind() for each in statement.children()) else []
            )
        elif statement.kind() == "expression_statement":
            for assignment in of_kind(statement, {"assignment_expression"}):
                if target := _COMMON_EXPORT.fullmatch(field(assignment, "left")):
                    required = None if target[1] else _REQUIRE.fullmatch(field(assignment, "right"))
                    sources += [required[1]] if required else []
                    names |= {target[1]} if target[1] else set() if required else set(_keys(assignment.field("right")))
    for source in sources:
        inner = _module(files, posixpath.normpath(posixpath.join(posixpath.dirname(path), source)))
        names |= _exports(files, inner if source.startswith(".") else "", seen) - {"default"}
    return names


def _declared(export: SgNode) -> Iterator[str]:
    if any(child.kind() == "default" for child in export.children()):
        yield "default"
    elif declaration := export.field("declaration"):
        if declaration.kind() == "ambient_declaration":
            declaration = parts(declaration)[0]
        holders = [declaration] if declaration.field("name") else parts(declaration)
        yield from (word for each in holders if (name := each.field("name")) for word in trees.identifiers(name))
    else:
        yield from (field(each, "alias") or field(each, "name") for each in of_kind(export, {"export_specifier"}))
        yield from (parts(each)[0].text() for each in of_kind(export, {"namespace_export"}))


def _keys(value: SgNode | None) -> Iterator[str]:
    """The names in `module.exports = {…}`."""
    if value is None or value.kind() != "object":
        yield _UNKNOWN
        return
    for entry in parts(value):
        name = field(entry, "key") or field(entry, "name") or entry.text()
        yield _UNKNOWN if name.startswith(("...", "[")) else name.strip("'\"")
