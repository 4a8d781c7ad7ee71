"""The exported names that a change takes away from a Go package."""

import posixpath
import re
from collections.abc import Collection, Iterator

from ast_grep_py import SgNode

from judge.languages import trees
from judge.languages.outline import Break
from judge.languages.protocol import ProjectFiles
from judge.languages.trees import field, line_of, of_kind, parts

_NOT_IMPORTABLE = re.compile(r"(?:^|/)(?:internal|_[^/]*)/")
_SPECS = {"type_spec", "type_alias", "const_spec", "var_spec"}


def api_breaks(before: ProjectFiles, after: ProjectFiles, changed: Collection[str]) -> Iterator[Break]:
    for path in sorted(path for path in before.paths.intersection(changed) if not _NOT_IMPORTABLE.search(path)):
        lost = _exported(before, path) or {}
        # A name may have gone to any file of the package.
        package = [each for each in after.paths if posixpath.dirname(each) == posixpath.dirname(path)]
        for each in sorted(package, key=lambda each: (each != path, each)):
            if lost and each.endswith(".go") and not each.endswith("_test.go"):
                kept = _exported(after, each)
                lost = {} if kept is None else {name: line for name, line in lost.items() if not _is_in(name, kept)}
        yield from (Break(path=path, line=line, name=name) for name, line in lost.items() if "*" not in name)


def _is_in(name: str, kept: Collection[str]) -> bool:
    return name in kept or f"{name.partition('.')[0]}.*" in kept


def _exported(files: ProjectFiles, path: str) -> dict[str, int] | None:
    """Each with its line. `Type.*` stands for the members that a type has from another."""
    root = trees.parse(files.read(path) + "\n", "go")
    if root is None:
        return None
    if any(node.text().split() == ["package", "main"] for node in parts(root)):
        return {}
    found = {name: line_of(node) for declaration in parts(root) for name, node in _names(declaration)}
    return {name: line for name, line in found.items() if all(p[:1].isupper() or p == "*" for p in name.split("."))}


def _names(declaration: SgNode) -> Iterator[tuple[str, SgNode]]:
    if declaration.kind() == "function_declaration":
        yield field(declaration, "name"), declaration
    elif declaration.kind() == "method_declaration":
        for owner in of_kind(parts(declaration)[0], {"type_identifier"})[:1]:
            yield f"{owner.text()}.{field(declaration, 'name')}", declaration
    else:
        groups = [parts(part) if "list" in part.kind() else [part] for part in parts(declaration)]
        for spec in (spec for group in groups for spec in group if spec.kind() in _SPECS):
            yield from ((name.text(), spec) for name in spec.field_children("name"))
            if spec.kind().startswith("type"):
                yield from ((f"{field(spec, 'name')}.{member}", spec) for member in _members(spec))


def _members(spec: SgNode) -> Iterator[str]:
    if spec.kind() == "type_alias":
        yield "*"
    for member in of_kind(spec, {"field_declaration", "method_elem", "type_elem"}):
        yield from [name.text() for name in member.field_children("name")] or ["*"]
