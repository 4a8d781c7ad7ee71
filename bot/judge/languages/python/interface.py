"""What a change breaks in a Python project's public interface. griffe reads the text; nothing is imported."""

import builtins
import collections
import collections.abc
import logging
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import griffe

from judge.languages.outline import Break
from judge.languages.protocol import ProjectFiles
from judge.languages.python.syntax import read

_PARAMETER_CHANGES = {
    griffe.BreakageKind.PARAMETER_REMOVED: "removed",
    griffe.BreakageKind.PARAMETER_MOVED: "moved",
    griffe.BreakageKind.PARAMETER_CHANGED_KIND: "restricted",
    griffe.BreakageKind.PARAMETER_CHANGED_REQUIRED: "required",
    griffe.BreakageKind.PARAMETER_ADDED_REQUIRED: "required",
}
_UNRESOLVED = (griffe.AliasResolutionError, griffe.CyclicAliasError)
_EMPTY_BASES = ("ABC", "Generic", "Protocol", "Enum", "IntEnum", "StrEnum", "TypedDict")
_KNOWN_CLASSES = vars(builtins) | vars(collections) | vars(collections.abc) | dict.fromkeys(_EMPTY_BASES, object)

logging.getLogger("griffe").setLevel(logging.CRITICAL)  # or it prints candidates' code


def api_breaks(before: ProjectFiles, after: ProjectFiles, changed: Collection[str]) -> Iterator[Break]:
    """Only the changed modules are read, with their packages and the modules that they inherit from."""
    modules = {_place(path, before) for path in changed if path.endswith(".py") and path in before.paths}
    added = {_place(path, after) for path in changed if path.endswith(".py") and path not in before.paths}
    for root, top in sorted({(root, name.partition(".")[0]) for root, name in modules}):
        names = sorted(name for folder, name in modules | added if folder == root and name.partition(".")[0] == top)
        if top.startswith("_"):
            continue
        found: list[Break] = []
        with suppress(RecursionError, ValueError, *_UNRESOLVED):  # names or classes defined in a circle
            found += _compared(_Version(before, root, names), _Version(after, root, names), top)
        if found and (f"{root}{top}/__init__.py" in before.paths or _is_imported(top, before)):
            yield from found


def _place(path: str, files: ProjectFiles) -> tuple[str, str]:
    """The folder that a file is imported from, and its module's name."""
    parts = path.removesuffix(".py").split("/")
    packages = (at for at in range(len(parts) - 1) if "/".join([*parts[: at + 1], "__init__.py"]) in files.paths)
    start = next(packages, 1 if parts[0] in ("src", "lib") and parts[1:] else 0)
    return "".join(f"{part}/" for part in parts[:start]), ".".join(parts[start:]).removesuffix(".__init__")


def _is_imported(module: str, files: ProjectFiles) -> bool:
    """Outside a package, a file that nothing imports is a script."""
    imports = re.compile(rf"\b(?:import|from) {re.escape(module)}\b")
    return any(imports.search(files.read(path)) for path in files.paths if path.endswith((".py", ".md", ".rst")))


class _Version:
    """Some modules of one package."""

    def __init__(self, files: ProjectFiles, root: str, names: Collection[str]) -> None:
        self._files, self._root = files, root
        self._loader = griffe.GriffeLoader(search_paths=[], allow_inspection=False)
        self.modules: dict[str, griffe.Module | None] = {}
        self.unreadable: set[str] = set()
        for name in names:
            self.load(name)

    def load(self, name: str) -> griffe.Module | None:
        if name not in self.modules:
            package = name.rpartition(".")[0]
            parent = self.load(package) if package else None
            if name not in self.modules:  # its package may have needed it
                self.modules[name] = module = self._visit(name, parent) if parent or not package else None
                for origin in _origins(module) if module else ():
                    self._load_origin(origin)
        return self.modules[name]

    def _visit(self, name: str, parent: griffe.Module | None) -> griffe.Module | None:
        stem, paths = self._root + name.replace(".", "/"), self._files.paths
        path = next((path for path in (f"{stem}/__init__.py", f"{stem}.py") if path in paths), "")
        if not path and not any(each.startswith(f"{stem}/") and each.endswith(".py") for each in paths):
            return None
        source = read(self._files.read(path) if path else "")
        if source is None:
            self.unreadable.add(name)
        code = "\n".join(source.older_lines or source.lines) if source else ""
        collection, short = self._loader.modules_collection, name.rpartition(".")[2]
        file = Path(path or f"{stem}/__init__.py")
        module = griffe.visit(short, file, code, parent=parent, modules_collection=collection)
        # `from .parse import parse` hides the module behind its function.
        if parent and short in parent.members and parent.members[short].is_alias:
            parent.del_member(short)
        (parent or collection).set_member(short, module)
        return module

    def _load_origin(self, origin: str) -> None:
        """The module that defines this dotted name, through any that only import it."""
        seen = set()
        while origin not in seen and "." in origin:
            seen.add(origin)
            holder, _, name = origin.rpartition(".")
            module = self.load(holder) if holder.partition(".")[0] in self.modules else None
            member = module.members.get(name) if module else None
            origin = member.target_path if isinstance(member, griffe.Alias) else origin

    def package(self, top: str) -> griffe.Module | None:
        if package := self.modules[top]:
            self._loader.expand_exports(package)
            self._loader.expand_wildcards(package, external=False)
        return package


def _origins(module: griffe.Module) -> Iterator[str]:
    """The dotted names that a module gets members from: base classes, and `import *`."""
    for member in list(module.members.values()):
        if isinstance(member, griffe.Alias) and member.wildcard:
            yield f"{member.wildcard}.*"
        elif isinstance(member, griffe.Class):
            yield from map(_path_of, member.bases)


def _path_of(base: str | griffe.Expr) -> str:
    return base if isinstance(base, str) else base.canonical_path


def _compared(old: _Version, new: _Version, top: str) -> Iterator[Break]:
    for one, other in ((old, new), (new, old), (old, new)):
        for name in list(one.modules):
            other.load(name)
    was, now = old.package(top), new.package(top)
    if was is None or old.unreadable or new.unreadable:
        return
    if now is None:
        yield Break(path=str(was.filepath), name=top)
        return
    for module in filter(None, old.modules.values()):
        _mark_public(module)
    breakages = list(griffe.find_breaking_changes(was, now))
    gone = {each.obj.path: each.obj for each in breakages if each.kind is griffe.BreakageKind.OBJECT_REMOVED}
    for member in gone.values():
        if not (isinstance(member, griffe.Alias) and member.target_path in gone):  # said once, where it was defined
            yield from _removal(member, now)
    for breakage in breakages:
        if breakage.kind in _PARAMETER_CHANGES:
            yield from _parameter_change(breakage)


def _mark_public(module: griffe.Module) -> None:
    """Where there is no `__all__`, a package offers what it imports from its own modules, and no variables."""
    for name, member in module.members.items():
        if isinstance(member, griffe.Alias):
            is_own = member.target_path.startswith(f"{module.package.name}.")
            if module.is_init_module and not module.exports and is_own and not name.startswith("_"):
                member.public = True
        elif member.is_attribute and not module.exports:
            member.public = False


def _removal(gone: griffe.Object | griffe.Alias, package: griffe.Module) -> Iterator[Break]:
    holder = gone.parent
    if holder is None or not gone.runtime:  # under `if TYPE_CHECKING`
        return
    if holder.is_class and gone.is_attribute and not gone.labels & {"property", "class-attribute"}:
        return  # an instance's state
    with suppress(KeyError, *_UNRESOLVED):
        path = holder.path.partition(".")[2]
        if _may_still_have(package[path] if path else package, gone.name):
            return
    line = gone.alias_lineno if isinstance(gone, griffe.Alias) else gone.lineno
    is_module = isinstance(gone, griffe.Module)
    yield Break(path=str((gone if is_module else holder).filepath), line=line or 0, name=gone.path)


def _may_still_have(holder: griffe.Object | griffe.Alias, name: str) -> bool:
    """By a way that griffe cannot follow: `__getattr__`, or a module or base class from outside the project."""
    members = holder.all_members
    if "__getattr__" in members or any(each.endswith("/*") for each in members):
        return True
    final = holder.final_target if isinstance(holder, griffe.Alias) else holder
    if not isinstance(final, griffe.Class):
        return False
    family = [final, *final.mro()]
    own = {each.name for each in family[1:]}
    outside = {_path_of(base).rpartition(".")[2] for each in family for base in each.bases} - own | {"object"}
    return any(base not in _KNOWN_CLASSES or hasattr(_KNOWN_CLASSES[base], name) for base in outside)


def _parameter_change(breakage: griffe.Breakage) -> Iterator[Break]:
    function, parameter = breakage.obj, breakage.old_value or breakage.new_value
    is_special = function.name.startswith("__") and function.name not in ("__init__", "__new__", "__call__")
    # No caller writes the name of these, and griffe takes a new name for a new parameter.
    is_named = parameter.kind in (griffe.ParameterKind.positional_or_keyword, griffe.ParameterKind.keyword_only)
    if is_special or not is_named or parameter.name in ("self", "cls") or parameter.name.startswith("_"):
        return
    yield Break(
        path=str(function.filepath),
        line=function.lineno or 0,
        name=function.path.removesuffix(".__init__"),
        parameter=parameter.name,
        change=_PARAMETER_CHANGES[breakage.kind],
    )
