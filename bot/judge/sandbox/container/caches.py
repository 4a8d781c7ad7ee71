"""Taking compiler caches out of a container that ran only trusted code."""

import os
import shutil
import tarfile
import time
from typing import IO

from judge.sandbox import compiled, overlay
from judge.sandbox.activity import Activity
from judge.sandbox.container import archives, execution
from judge.sandbox.container.engine import Engine
from judge.sandbox.environment import OUT, ROOT
from judge.sandbox.protocol import File

WORTH_A_SEARCH_SECONDS = 2  # listing a container's changes takes about half of this
WORTH_A_LAYER = 50  # fewer files compile faster than an image is made
_ADDED, _DELETED = 1, 2
_LIST = f"{ROOT}/caches"
_ARCHIVE = f"{OUT}/.caches.tar"
_SECONDS = 60


def changed_files(engine: Engine, container: str) -> dict[str, bool]:
    """The files that differ from the image, and whether each is new. An empty folder looks like a file."""
    changes = {change["Path"]: change["Kind"] for change in engine.api.diff(container) or ()}
    folders = {path.rpartition("/")[0] for path in changes}
    return {path: kind == _ADDED for path, kind in changes.items() if kind != _DELETED and path not in folders}


def harvest(engine: Engine, container: str, activity: Activity, spool: IO[bytes]) -> bool:
    """Write what compilers cached about untouched sources, as a tar of paths below the root.

    Returns whether there is anything worth keeping. It needs `tar` in the image.
    """
    changed = changed_files(engine, container)
    paths = [path.removeprefix(f"{ROOT}/") for path, new in changed.items() if new and _is_cache(path, changed)]
    if len(paths) < WORTH_A_LAYER:
        return False
    listed = sorted({*paths, *(parent for path in paths for parent in overlay.parents(path))})
    with archives.upload(engine, container) as upload:
        upload.add(_LIST, File(os.fsencode("\n".join(listed) + "\n")))
    command = f"cd {ROOT} && tar -cf {_ARCHIVE} --no-recursion -T {_LIST}"
    packing = execution.quietly(engine, container, command, execution.JOB_USER)
    if execution.exit_code(engine, packing, activity, time.monotonic() + _SECONDS) != 0:
        return False
    with engine.get(container, "archive", path=_ARCHIVE) as response:
        response.raise_for_status()
        with tarfile.open(fileobj=response.raw, mode="r|") as wrapping:
            for packed in filter(None, map(wrapping.extractfile, wrapping)):
                shutil.copyfileobj(packed, spool)
    spool.seek(0)
    return True


def _is_cache(path: str, changed: dict[str, bool]) -> bool:
    sources = compiled.cached_from(path.removeprefix(ROOT)) if path.startswith(f"{ROOT}/") else None
    return sources is not None and not any(ROOT + source in changed for source in sources)
