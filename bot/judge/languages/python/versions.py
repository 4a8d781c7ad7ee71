"""Which Python a project asks for."""

import re
from contextlib import suppress
from dataclasses import dataclass

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from judge.languages.ci import ci_jobs
from judge.languages.protocol import ProjectFiles
from judge.languages.python.layout import read, toml_table

USUAL = 13
OLDEST = 8  # that the judge's own code in the sandbox runs on
_MINORS = range(OLDEST, 40)


@dataclass(frozen=True)
class Versions:
    """Each number is the x of Python 3.x."""

    best: int
    source: str  # the file that rules out the usual version
    lowest: int | None
    highest: int | None
    pinned: bool


def _specifiers(constraint: str) -> str:
    """Poetry's `^3.9`, `~3.9` and `3.9.*` in the standard form."""
    constraint = re.sub(r"~(?!=)\s*(3\.\d+)[.\d]*", r"==\1.*", constraint.strip().replace("^", ">="))
    constraint = re.sub(r"^(3\.\d+)[.\d*]*$", r"==\1.*", constraint)
    return re.sub(r"(?<=[\d*])\s+(?=[<>!=])", ",", constraint)


def _required(project: ProjectFiles) -> tuple[list[int], str]:
    pyproject = read(project, "pyproject.toml")
    stated = {
        "pyproject.toml": toml_table(pyproject, "project").get("requires-python")
        or toml_table(pyproject, "tool", "poetry", "dependencies").get("python")
    }
    for path in ("setup.cfg", "setup.py"):
        found = re.search(r"""python_requires\s*=\s*["']?([<>=~!][^"'\n#]*)""", read(project, path))
        stated[path] = found and found[1]
    for path, constraint in stated.items():
        with suppress(InvalidSpecifier):
            sets = [SpecifierSet(_specifiers(part)) for part in str(constraint).split("||")]
            allowed = [x for x in _MINORS if any(f"3.{x}.{patch}" in each for each in sets for patch in (0, 99))]
            if allowed:
                return allowed, path
    return list(_MINORS), ""


def _tested(project: ProjectFiles) -> dict[int, str]:
    """The versions that the workflows name, each with a workflow."""
    texts = {path: read(project, path) for path in dict.fromkeys(job.path for job in ci_jobs(project))}
    named = re.compile(r"""(?:python[\w-]*: *|^ *- +|[\[,] *)["']?3\.(\d\d?)(?![\w-])""", re.MULTILINE)
    return {int(x): path for path, text in texts.items() if "python" in text for x in named.findall(text)}


def versions(project: ProjectFiles) -> Versions:
    allowed, source = _required(project)
    lowest, highest = allowed[0] if allowed[0] > OLDEST else None, allowed[-1] if allowed[-1] < _MINORS[-1] else None
    pin = re.search(r"^\s*(?:c?python[-@]?)?3\.(\d\d?)", read(project, ".python-version"), re.MULTILINE)
    if pin and int(pin[1]) in allowed:
        return Versions(int(pin[1]), ".python-version", lowest, highest, pinned=True)
    tested = {x: path for x, path in _tested(project).items() if x in allowed}
    best = min(tested or allowed, key=lambda x: (abs(x - USUAL), x))
    source = "" if best == USUAL else tested[best] if USUAL in allowed else source
    return Versions(best, source, lowest, highest, pinned=False)
