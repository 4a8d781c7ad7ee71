"""Taking compiler caches out of a container that ran only trusted code."""

import os
import time

from judge.sandbox.activity import Activity
from judge.sandbox.container import archives, execution
from judge.sandbox.container.engine import Engine
from judge.sandbox.environment import HOME, OUT, ROOT
from judge.sandbox.protocol import File

WORTH_A_SEARCH_SECONDS = 2  # listing a container's changes takes about half of this
WORTH_A_LAYER = 50  # fewer files compile faster than an image is made
_ADDED, _DELETED = 1, 2
_LIST = f"{ROOT}/caches"
_SECONDS = 60


def changed_files(engine: Engine, container: str) -> dict[str, bool]:
    """The files that differ from the image, and whether each is new. An empty folder looks like a file."""
    changes = {change["Path"]: change["Kind"] for change in engine.api.diff(container) or ()}
    folders = {path.rpartition("/")[0] for path in changes}
    return {path: kind == _ADDED for path, kind in changes.items() if kind != _DELETED and path not in folders}


def harvest(engine: Engine, container: str, activity: Activity) -> dict[str, File]:
    """New bytecode of untouched sources, and Go's build cache, by path below the root. Needs `tar` in the image."""
    changed = changed_files(engine, container)
    paths = [path.removeprefix(f"{ROOT}/") for path, new in changed.items() if new and _is_cache(path, changed)]
    if len(paths) < WORTH_A_LAYER:
        return {}
    with archives.upload(engine, container) as upload:
        upload.job({})
        upload.add(_LIST, File(os.fsencode("\n".join(paths) + "\n")))
    command = f"cd {ROOT} && tar -cf - -T {_LIST} | tar -xf - -C {OUT}"
    copying = execution.quietly(engine, container, command, execution.JOB_USER)
    if execution.exit_code(engine, copying, activity, time.monotonic() + _SECONDS) != 0:
        return {}
    return {path: File(content) for path, content in archives.download(engine, container, OUT).files.items()}


def _is_cache(path: str, changed: dict[str, bool]) -> bool:
    folder, _, name = path.rpartition("/__pycache__/")
    if folder.startswith(f"{ROOT}/") and name.endswith(".pyc"):
        return f"{folder}/{name.partition('.')[0]}.py" not in changed
    return path.startswith(f"{HOME}/.cache/go-build/")
