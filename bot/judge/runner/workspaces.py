"""Set-ups: one for all candidates where that is sound, one each where it is not."""

import re
import shlex
import shutil
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path, PurePosixPath

from judge.evidence.base_files import BaseFiles
from judge.evidence.suites import setup_for
from judge.git.checkout import Checkout
from judge.git.repository import SUBMODULE
from judge.languages import LANGUAGES, language_of, role_of
from judge.prose import code as quoted
from judge.runner.trees import Trees
from judge.sandbox.protocol import File, Job, Sandbox, Workspace
from judge.types.contest import Blob, Role
from judge.types.runs import Overlay, Suite, overlay_digest

_DEPENDENCY_FOLDERS = (
    *(pattern for language in LANGUAGES for pattern in language.dependency_folders),
    *("venv", ".venv", ".cache", ".config", ".local", ".npm", "site-packages", "dist-packages"),
)
# What setuptools-scm and its kin write comes from the tags, whatever the source says.
_VERSION_FILE = re.compile(r"_*version_*\.py")


def in_directory(suite: Suite, command: str) -> str:
    return f"cd {shlex.quote('./' + suite.directory)} || exit\n{command}" if suite.directory else command


@cache
def _holds_dependencies(folder: str) -> bool:
    parent, _, name = folder.rpartition("/")
    return any(fnmatchcase(name, p) for p in _DEPENDENCY_FOLDERS) or (bool(parent) and _holds_dependencies(parent))


def _is_built(path: str) -> bool:
    """What a set-up wrote is no dependency, so it may come from the source: a compiled module, a bundle, a binary."""
    folder, _, name = path.rpartition("/")
    # A container lists an empty folder as it does a file.
    is_dependency = _holds_dependencies(folder) or name in _DEPENDENCY_FOLDERS
    return not (is_dependency or _VERSION_FILE.fullmatch(name)) and role_of(path) is not Role.DEPENDENCIES


def _tail(path: str) -> str:
    return "/".join(path.removeprefix("src/").split("/")[-2:])


class Workspaces:
    def __init__(
        self,
        trees: Trees,
        base: BaseFiles,
        sandbox_for: Callable[[str], Sandbox],
        timeout: float,
        progress: Callable[[str], None],
    ) -> None:
        self.trees, self._base, self._sandbox_for = trees, base, sandbox_for
        self._timeout, self._progress = timeout, progress
        self._ready: dict[tuple[Suite, str], Workspace] = {}
        self._checkouts: dict[Workspace, Checkout] = {}
        self._chosen: dict[tuple[Suite, str], tuple[Workspace, Overlay]] = {}
        self._locks: defaultdict[tuple[Suite, str], threading.Lock] = defaultdict(threading.Lock)

    def files(self, workspace: Workspace, overlay: Overlay) -> dict[str, File | None]:
        """What makes a workspace's tree, and its `.git`, hold `overlay`."""
        return self.trees.change(self._checkouts[workspace], overlay)[1]

    def for_code(self, suite: Suite, code: Overlay) -> tuple[Workspace, Overlay]:
        """A workspace, and what must be laid over it to hold `code` with the base's tests."""
        key = (suite, overlay_digest(code))
        if key not in self._chosen:
            workspace, held = self._choose(suite, code)
            rest = {path: blob for path, blob in code.items() if path not in held}
            self._chosen[key] = (workspace, {**rest, **self._repairs(suite, workspace, held)})
        return self._chosen[key]

    def _choose(self, suite: Suite, code: Overlay) -> tuple[Workspace, Overlay]:
        base = self._prepared(suite, {})
        if not code or not setup_for(suite, self._base, code) or setup_failed(base):
            return base, {}
        if self._serves(base, code):
            named = set(re.findall(r"[\w./-]+", suite.setup.replace("./", "")))
            inputs = {path: blob for path, blob in code.items() if not _is_plain(path, blob) or path in named}
            shared = self._prepared(suite, inputs)
            if not setup_failed(shared) and self._serves(shared, code):
                return shared, inputs
        return self._prepared(suite, code), code

    def _serves(self, workspace: Workspace, code: Overlay) -> bool:
        """Whether laying `code` over the finished set-up is as good as having set up with it."""
        folders = {PurePosixPath(path).parent for path in code if role_of(path) is Role.SOURCE}
        if folders and any(map(_is_built, workspace.written)):
            return False
        copies = {_tail(path) for path in workspace.written}
        copies |= {tail.removeprefix("site-packages/") for tail in copies}
        siblings: defaultdict[PurePosixPath, list[str]] = defaultdict(list)
        for path in self._base.paths:
            if role_of(path) is Role.SOURCE and PurePosixPath(path).parent in folders:
                siblings[PurePosixPath(path).parent].append(path)
        # An installed copy of a folder that the candidate changes would hide the change.
        return not any(2 * sum(_tail(path) in copies for path in paths) > len(paths) for paths in siblings.values())

    def _repairs(self, suite: Suite, workspace: Workspace, held: Overlay) -> Overlay:
        """Undo what a candidate's own set-up did to the tests or the runner."""
        extra = workspace.written - self._prepared(suite, {}).written if held else ()
        in_tree = (path for path in extra if not path.startswith("/") and _is_built(path))
        tests = (Role.TEST, Role.TEST_SUPPORT, Role.RUNNER)
        return {path: self._base.read(path) for path in in_tree if role_of(path) in tests}

    def _prepared(self, suite: Suite, held: Overlay) -> Workspace:
        key = (suite, overlay_digest(held))
        with self._locks[key]:
            if key not in self._ready:
                self._ready[key] = self._prepare(suite, held)
            return self._ready[key]

    def _prepare(self, suite: Suite, held: Overlay) -> Workspace:
        sandbox = self._sandbox_for(suite.image)
        if command := setup_for(suite, self._base, held):
            self._progress(f"Setting up{' a candidate' if held else ''}: {quoted(command, 80)}")
        scratch = Path(tempfile.mkdtemp(prefix="judge-tree-"))
        try:
            checkout, files = self.trees.change(self.trees.base(sandbox, scratch / "tree"), held)
            script = in_directory(suite, f"{suite.setup_prelude}\n{command}")
            setup = Job(command=script, timeout=self._timeout, files=files)
            workspace = sandbox.prepare(scratch / "tree", setup if command or files else None)
            self._checkouts[workspace] = checkout
            return workspace
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _is_plain(path: str, blob: Blob | None) -> bool:
    """No set-up that only installs dependencies reads it."""
    if blob and blob.mode == SUBMODULE:
        return False
    return role_of(path) is Role.DOCS or (role_of(path) is Role.SOURCE and language_of(path) is not None)


def setup_failed(workspace: Workspace) -> bool:
    return workspace.setup is not None and (workspace.setup.exit_code != 0 or workspace.setup.limit is not None)
