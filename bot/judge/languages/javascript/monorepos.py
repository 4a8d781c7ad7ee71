"""The packages of a monorepo, and the commands that run one script in all of them."""

import posixpath
import re
from fnmatch import fnmatchcase
from typing import Any

import yaml

from judge.languages.javascript.manifest import manager_of, manifest_of, mapping, parsed, text_of
from judge.languages.protocol import ProjectFiles

_IN_EACH = re.compile(
    r"(?:pnpm(?: run)? (?:-r|--recursive)|yarn workspaces(?: foreach)?|lerna)(?: run)? ([\w:-]+)"
    r"|npm(?: run)? ([\w:-]+) (?:--workspaces|-ws)|npm(?: run)? (?:--workspaces|-ws)(?: run)? ([\w:-]+)"
)
# These change only the order or the look of the output.
_HARMLESS = re.compile(
    r" (?:--(?:if-present|parallel|stream|no-bail|all|verbose|topological(?:-dev)?)|-[Aptvi]+)(?= |$)"
)


def member_patterns(project: ProjectFiles) -> list[str]:
    try:
        listed = mapping(yaml.load(text_of(project, "pnpm-workspace.yaml"), yaml.BaseLoader)).get("packages")
    except (yaml.YAMLError, RecursionError):
        listed = None
    listed = listed or manifest_of(project).get("workspaces")
    patterns = mapping(listed).get("packages", listed)
    return [pattern for pattern in patterns if isinstance(pattern, str)] if isinstance(patterns, list) else []


def called_in_members(step: str, project: ProjectFiles) -> tuple[str, dict[str, dict[str, Any]]]:
    """The script that `step` runs in every package, and their manifests by folder."""
    called = _IN_EACH.fullmatch(_HARMLESS.sub("", step))
    # With Plug'n'Play, only Yarn can find a package's programs.
    if not called or (manager_of(project).is_modern_yarn and "node-modules" not in text_of(project, ".yarnrc.yml")):
        return "", {}
    patterns = member_patterns(project)
    folders = sorted(posixpath.dirname(path) for path in project.paths if path.endswith("/package.json"))
    members = [folder for folder in folders if _is_member(folder, patterns)]
    return "".join(called.groups("")), {folder: parsed(project.read(f"{folder}/package.json")) for folder in members}


def _is_member(folder: str, patterns: list[str]) -> bool:
    """The last pattern that matches decides. `*` stops at a slash."""
    for pattern in reversed(patterns):
        glob = posixpath.normpath(pattern.removeprefix("!"))
        if fnmatchcase(folder, glob) and ("**" in glob or folder.count("/") == glob.count("/")):
            return not pattern.startswith("!")
    return False
