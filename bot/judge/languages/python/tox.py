"""A project's tox environments, read without running tox."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from judge.languages.protocol import ProjectFiles
from judge.languages.python.layout import ini_sections, read, toml_table
from judge.languages.python.tox_toml import sections_of

_MOST_ENVIRONMENTS = 1000
_MOST_SUBSTITUTIONS = 200
_PYTHON_FACTOR = re.compile(r"(?:py|cpython)?3\.?(\d+)|py3?")
_CONDITION = re.compile(r"((?:[\w.!{},-]|(?<=,) )+):(?:\s+|$)(.*)")
_OLD_KEYS = {"envlist": "env_list", "setenv": "set_env", "changedir": "change_dir"}
_SCRATCH = frozenset({"envtmpdir", "envlogdir", "envdir", "toxworkdir", "workdir", "tempdir"})
_LITERALS = {"envpython": "python", "/": "/", ":": ":", "packages": "", "opts": ""}


@dataclass(frozen=True)
class Environment:
    commands: tuple[str, ...]  # as shell, each with the environment's folder
    variables: dict[str, str]
    deps: tuple[str, ...]  # pip's arguments
    extras: tuple[str, ...]
    groups: tuple[str, ...]
    installs_project: bool


def _names(pattern: str) -> Iterator[str]:
    """`py{39,310}-a` is two names, and so is `3.1{0-1}`."""
    braces = re.search(r"\{([^{}]*)\}", pattern)
    if not braces:
        yield pattern.strip()
        return
    for choice in braces[1].split(","):
        span = re.fullmatch(r"\s*(\d{1,3})-(\d{1,3})\s*", choice)
        for each in map(str, range(int(span[1]), int(span[2]) + 1)) if span else [choice.strip()]:
            yield from _names(pattern[: braces.start()] + each + pattern[braces.end() :])


def names_in(text: str) -> list[str]:
    patterns = re.findall(r"(?:[^,\s{}]|\{[^{}]*\}){1,200}", text)
    return list(islice((name for pattern in patterns for name in _names(pattern)), _MOST_ENVIRONMENTS))


def python_of(name: str) -> tuple[int | None, str]:
    """The x of the Python 3.x in an environment's name, 0 for any Python; and the name's other factors."""
    matches = {factor: _PYTHON_FACTOR.fullmatch(factor) for factor in name.split("-")}
    minor = next((int(match[1] or 0) for match in matches.values() if match), None)
    return minor, "-".join(factor for factor, match in matches.items() if not match)


def _applies(condition: str, name: str) -> bool:
    factors = name.split("-")
    return any(
        all((factor.removeprefix("!") in factors) != factor.startswith("!") for factor in option.split("-"))
        for option in names_in(condition)
    )


class Tox:
    def __init__(self, project: ProjectFiles) -> None:
        pyproject = toml_table(read(project, "pyproject.toml"))
        table = toml_table(read(project, "pyproject.toml"), "tool", "tox")
        found = {
            "tox.ini": ini_sections(read(project, "tox.ini")),
            "setup.cfg": ini_sections(read(project, "setup.cfg").replace("[tox:tox]", "[tox]")),
            "pyproject.toml": ini_sections(str(table.get("legacy_tox_ini", "")))
            or sections_of(pyproject, "tool", "tox"),
            "tox.toml": sections_of(toml_table(read(project, "tox.toml"))),
        }
        self.path = next((path for path in found if any(name.startswith("testenv") for name in found[path])), "")
        self._sections = {
            name: {_OLD_KEYS.get(key, key): value for key, value in section.items()}
            for name, section in found.get(self.path, {}).items()
        }
        self._code = "/src" if any(path.startswith("src/") for path in project.paths) else ""
        listed = self._sections.get("tox", {}).get("env_list", "")
        self.names = names_in(re.sub(r"#.*", "", listed)) or ["py"]

    def _lines(self, text: str, name: str) -> list[str]:
        lines = (re.sub(r"(?:^|\s)#.*", "", line).strip() for line in re.sub(r"\\\n\s*", " ", text).split("\n"))
        matches = ((line, _CONDITION.fullmatch(line)) for line in lines)
        kept = (match[2] if match else line for line, match in matches if not match or _applies(match[1], name))
        return list(filter(None, kept))

    def _value(self, key: str, name: str, root: str = ".") -> list[str]:
        own = [each for title, each in self._sections.items() if name in names_in(title.partition("testenv:")[2])]
        text = next((each[key] for each in (*own, self._sections.get("testenv", {})) if key in each), "")
        text = "\n".join(self._lines(text, name))
        for _ in range(_MOST_SUBSTITUTIONS):
            known = ((m, self._meaning(m[1], name, root)) for m in re.finditer(r"\{([^{}]*)\}", text))
            match, meaning = next((pair for pair in known if pair[1] is not None), (None, None))
            if match is None or meaning is None:
                break
            text = text[: match.start()] + meaning + text[match.end() :]
        return [line for line in map(str.strip, text.split("\n")) if line]

    def _meaning(self, field: str, name: str, root: str) -> str | None:
        if reference := re.fullmatch(r"\[([^\]]+)\](\w+)", field):
            section = self._sections.get(reference[1], {})
            return "\n".join(self._lines(section.get(_OLD_KEYS.get(reference[2], reference[2]), ""), name))
        kind, _, rest = field.partition(":")
        if kind in ("env", "tty"):
            return rest.partition(":")[2]
        known = {"posargs": rest, "envname": name, "toxinidir": root, "toxroot": root, **_LITERALS}
        known["envsitepackagesdir"] = root + self._code  # the project is installed as a link to its source
        kind = kind.replace("_", "") or field
        return f"{root}/.tox/{name}" if kind in _SCRATCH else known.get(kind)

    def environment(self, name: str, project: ProjectFiles) -> Environment | None:
        """None if it needs more of tox than this reader knows."""
        folder = posixpath.normpath("".join(self._value("change_dir", name)[:1]))
        # A folder that is not in the tree only keeps the source off the path.
        folder = folder if any(path.startswith(f"{folder}/") for path in project.paths) else "."
        root = posixpath.relpath(".", folder)
        lines = [line for key in ("commands_pre", "commands", "commands_post") for line in self._value(key, name, root)]
        try:
            commands = [_shell(line, folder) for line in lines]
            deps = [word for line in self._value("deps", name) for word in _pip_words(line)]
        except ValueError:
            return None
        if not commands or any(re.search(r"\{[a-z_]+\}", command) for command in (*commands, *deps)):
            return None
        pairs = (line.partition("=") for line in self._value("set_env", name, f"$PWD/{root}".removesuffix("/.")))
        skips = self._value("skip_install", name) + self._value("package", name)
        return Environment(
            commands=tuple(commands),
            variables={k.strip(): v.strip() for k, _, v in pairs if k.strip().isidentifier() and "{" not in v},
            deps=tuple(deps),
            extras=tuple(names_in("\n".join(self._value("extras", name)))),
            groups=tuple(names_in("\n".join(self._value("dependency_groups", name)))),
            installs_project=not {"true", "skip"} & set(map(str.lower, skips)),
        )


def _pip_words(line: str) -> list[str]:
    return shlex.split(re.sub(r"^(-[rce])\s*", r"\1 ", line)) if line.startswith("-") else [line]


def _shell(line: str, folder: str) -> str:
    """tox runs no shell, and a leading `-` means that the command may fail. After a `!` it must."""
    if line.startswith(("! ", "'!' ")):
        return f"(! {_shell(line.partition(' ')[2], folder)})"
    words = shlex.split(re.sub(r"\{env_?bin_?dir\}/|--basetemp[= ]\S*\.tox/[^\s']*", "", line.removeprefix("-")))
    command = shlex.join(filter(None, words)) + (" || true" if line.startswith("-") else "")
    if folder != ".":
        return f"(cd {shlex.quote(folder)} && {command})"
    return f"({command})" if line.startswith("-") else command
