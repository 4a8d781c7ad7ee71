"""What `package.json` and the files beside it say about a project's package manager."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from judge.languages.protocol import ProjectFiles

LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_PINNED = re.compile(r"(npm|pnpm|yarn|bun)@([\w.^~*<>=| -]*)(?:\+.*)?")
_PNPM_FOR_LOCK = {"5": "7", "6": "8", "9": "10"}  # pnpm 11 refuses a dependency's build script that nobody approved
_PNPM_IN_CI = re.compile(r"pnpm/action-setup@.*\n(?:[ \t]+[\w-]+:.*\n){0,4}?[ \t]+version: *['\"]?(\d[\d.x]*)")


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


@lru_cache(maxsize=16)
def parsed(text: str) -> dict[str, Any]:
    try:
        return mapping(json.loads(text.removeprefix("\ufeff")))
    except (ValueError, RecursionError):
        return {}


def text_of(project: ProjectFiles, path: str) -> str:
    return project.read(path) if path in project.paths else ""


def manifest_of(project: ProjectFiles) -> dict[str, Any]:
    return parsed(text_of(project, "package.json"))


def scripts_in(manifest: dict[str, Any]) -> dict[str, str]:
    scripts = mapping(manifest.get("scripts")).items()
    return {name: run for name, run in scripts if isinstance(run, str) and "no test specified" not in run}


def packages_in(manifest: dict[str, Any]) -> set[str]:
    kinds = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
    return {name for kind in kinds for name in mapping(manifest.get(kind))}


def dev_engine(manifest: dict[str, Any], kind: str) -> tuple[str, str]:
    """The name and version of the first choice in `devEngines`."""
    choices = mapping(manifest.get("devEngines")).get(kind)
    choice = mapping(choices[0] if isinstance(choices, list) and choices else choices)
    return str(choice.get("name", "")), str(choice.get("version", ""))


@dataclass(frozen=True)
class Manager:
    name: str
    version: str = ""  # exact or a range; empty for any
    source: str = "package.json"

    @property
    def major(self) -> int:
        return int(number[0]) if (number := re.search(r"\d{1,4}", self.version)) else 0

    @property
    def is_modern_yarn(self) -> bool:
        return self.name == "yarn" and self.major > 1


def manager_of(project: ProjectFiles) -> Manager:
    manifest = manifest_of(project)
    declared = (str(manifest.get("packageManager")).strip(), "@".join(dev_engine(manifest, "packageManager")))
    pinned = next(filter(None, map(_PINNED.fullmatch, declared)), None)
    if pinned and pinned[2]:
        return Manager(pinned[1], pinned[2])
    locks = [lock for lock, name in LOCK_FILES.items() if lock in project.paths and (not pinned or name == pinned[1])]
    if locks:
        name, source = LOCK_FILES[locks[0]], locks[0]
    else:
        unlocked = "pnpm" if "pnpm-workspace.yaml" in project.paths else "npm"
        name, source = pinned[1] if pinned else unlocked, "package.json"
    return Manager(name, _implied_version(name, project), source)


def _implied_version(name: str, project: ProjectFiles) -> str:
    if name == "yarn":
        lock = re.search(r"(?m)^__metadata:\s+version: (\d{1,4})", text_of(project, "yarn.lock")[:2000])
        if not lock:
            return "4" if ".yarnrc.yml" in project.paths else "1"
        return "2" if int(lock[1]) < 5 else "3" if int(lock[1]) < 8 else "4"
    if name != "pnpm":
        return ""
    workflows = (project.read(path) for path in sorted(project.paths) if path.startswith(".github/workflows/"))
    if in_ci := next(filter(None, map(_PNPM_IN_CI.search, workflows)), None):
        return in_ci[1]
    start = text_of(project, "pnpm-lock.yaml")[:2000]
    if start.startswith("---") or re.match(
        r"[>=^~ ]*1[1-9]", str(mapping(manifest_of(project).get("engines")).get(name))
    ):
        return "latest"
    lock = re.search(r"lockfileVersion: *['\"]?(\d+)", start)
    return _PNPM_FOR_LOCK.get(lock[1] if lock else "9", "latest")
