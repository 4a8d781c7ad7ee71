"""The commands of a target in a plain Makefile, read without running make."""

import re

from judge.languages.protocol import ProjectFiles
from judge.languages.python.layout import read

_DEEPEST = 8
_MOST_COMMANDS = 100
# With any of these, a recipe's line may do something else outside make.
_NOT_PLAIN = re.compile(
    r"^ *(?:-?include|ifn?eq|ifn?def|export|override|SHELL|\.ONESHELL|\.EXPORT_ALL_VARIABLES|PATH|PYTHONPATH)\b",
    re.MULTILINE,
)
_VARIABLE = re.compile(r"^(\w+) *([:?+!]*)= *([^#\n]*)", re.MULTILINE)
_RULE = re.compile(r"^([\w. /-]+):(?!=)([^#\n]*).*((?:\n(?:\t.*|#.*|(?=\n)))*)", re.MULTILINE)
_REFERENCE = re.compile(r"\$\$|\$\((\w+)\)|\$\{(\w+)\}|\$")


class _NotPlain(Exception):
    pass


def _substituted(text: str, variables: dict[str, str], depth: int = 0) -> str:
    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if found[0] == "$$":
            return "$"
        if not name or depth > _DEEPEST or len(text) > 4000:
            raise _NotPlain
        return _substituted(variables[name], variables, depth + 1) if name in variables else f"${{{name}}}"

    return _REFERENCE.sub(value, text)


def make_commands(targets: list[str], project: ProjectFiles) -> list[str] | None:
    """None unless each of the targets, and all that they depend on, is a list of commands and no file."""
    text = re.sub(r"[ \t]*\\\n\s*", " ", read(project, "Makefile"))
    variables = {"MAKE": "make", "CURDIR": "$$PWD"}
    for name, kind, value in _VARIABLE.findall(text):
        variables[name] = "$" if kind == "!" else f"{variables.get(name, '') if kind == '+' else ''} {value}".strip()
    rules: dict[str, tuple[str, str]] = {}
    for names, needs, recipe in _RULE.findall(text):
        for name in names.split():
            rules[name] = (f"{rules.get(name, ('', ''))[0]} {needs}", recipe or rules.get(name, ("", ""))[1])
    commands: list[str] = []
    done: set[str] = set()

    def build(target: str) -> None:
        if target not in rules or target in project.paths or len(commands) + len(done) > _MOST_COMMANDS:
            raise _NotPlain
        done.add(target)
        for needed in _substituted(rules[target][0], variables).split():
            if needed not in done:
                build(needed)
        lines = (line.strip() for line in rules[target][1].split("\n"))
        commands.extend(_shell(_substituted(line, variables)) for line in lines if line.lstrip("@")[:1] not in "#")

    try:
        for target in targets or [name for name in rules if not name.startswith(".")][:1]:
            build(target)
    except _NotPlain:
        return None
    return None if _NOT_PLAIN.search(text) else commands or None


def _shell(line: str) -> str:
    """Each line has a shell of its own, and a leading `-` means that it may fail."""
    command = re.sub(r"""\s#[^"']*$""", "", line.lstrip("@+- "))
    if "-" in line[: line.index(command)]:
        return f"({command} || true)"
    return f"({command})" if re.search(r";|\|\||(?:^|&& *)(?:cd|export|exit|\.|source) ", command) else command
