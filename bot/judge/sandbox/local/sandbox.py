"""Running jobs on this machine, each in a working copy that is restored before its next use."""

import os
import selectors
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from judge.errors import InfrastructureError
from judge.prose import code
from judge.sandbox import environment, mirror, overlay, space
from judge.sandbox.activity import Activity
from judge.sandbox.local import copies, toolchains
from judge.sandbox.local.copies import apart
from judge.sandbox.local.launcher import Launch, Launcher
from judge.sandbox.protocol import Completed, Job, Limit
from judge.sandbox.results import CANNOT_EXECUTE, KILLED, Log, not_started
from judge.settings.sandbox import SandboxSettings

POLL_SECONDS = 0.1
LOW_DISK_POLL_SECONDS = 0.005


class LocalSandbox:
    def __init__(self, launcher: Launcher, settings: SandboxSettings, trusted: bool) -> None:
        self.launcher = launcher
        self.settings = settings
        self.borrowed = environment.borrow(settings, trusted)
        self._activity = Activity()
        self._lock = threading.Lock()
        self._storage: Path | None = None

    @property
    def name(self) -> str:
        return self.launcher.name

    @cached_property
    def identity(self) -> str:
        return environment.identity(self.name, self.settings, self.borrowed, toolchains.fingerprint())

    @property
    def runs_made_up(self) -> bool:
        return self.name != "process" or self.settings.sandbox == "process"

    def share(self, folder: Path) -> str:
        with _explained(), self._activity.task():
            return self.launcher.share(Path(shutil.move(folder, self._new_folder() / "shared")))

    def prepare(self, tree: Path, setup: Job | None) -> "LocalWorkspace":
        with _explained():
            workspace = LocalWorkspace(self, self._new_folder(), self._activity)
            workspace.set_up(tree, setup)
        return workspace

    def _new_folder(self) -> Path:
        with self._activity.task(), self._lock:
            self._storage = self._storage or copies.make_storage()
            return Path(tempfile.mkdtemp(dir=self._storage))

    def close(self) -> None:
        self._activity.stop()
        if self._storage:
            copies.discard(self._storage)
            self._storage = None


class LocalWorkspace:
    def __init__(self, sandbox: LocalSandbox, folder: Path, activity: Activity) -> None:
        self.setup: Completed | None = None
        self.written: frozenset[str] = frozenset()
        self._sandbox = sandbox
        self._folder = folder
        self._activity = Activity(within=activity)
        self._pristine = folder / "pristine"
        self._size = 0
        self._idle = [folder / "copy"]
        self._turn = threading.Lock()
        self._keeping = threading.Lock()

    def set_up(self, tree: Path, setup: Job | None) -> None:
        with self._activity.task():
            copy = self._idle[0]
            for name in ("home", *copies.SCRATCH):
                (copy / name).mkdir(parents=True)
            shutil.move(tree, copy / "tree")
            toolchains.lend_user_packages(copy / "home")
            try:
                overlay.lay(copy / "tree", setup.files if setup else {})
            except OSError as error:
                self.setup = not_started(error)
            before, self._size = apart(mirror.survey, copy)
            if setup and not self.setup:
                self.setup = self._execute(replace(setup, files={}), copy, setup=True)
                for name in copies.SCRATCH:
                    mirror.remove(str(copy / name))
                    (copy / name).mkdir()
                self._record_setup(self.setup, copy, before)
            copy.rename(self._pristine)
            copy.with_suffix(".index").rename(self._pristine.with_suffix(".index"))
            copy.mkdir()

    def _record_setup(self, setup: Completed, copy: Path, before: dict[str, mirror.Stamp]) -> None:
        after, size = apart(mirror.survey, copy)
        root = self._sandbox.launcher.root(copy)
        changed = (
            path for path, stamp in after.items() if before.get(path) != stamp and not overlay.in_git_folder(path)
        )
        self.written = frozenset(f"{root}{path}".removeprefix(f"{root}/tree/") for path in changed)
        if size - self._size > self._sandbox.settings.max_disk:  # sparse files and hard links grow when copied
            self.setup = replace(setup, exit_code=KILLED, limit="disk")
        self._size = size

    def run(self, job: Job) -> Completed:
        if self.setup and self.setup.limit:
            return self.setup
        if job.made_up and not self._sandbox.runs_made_up:
            return Completed(exit_code=CANNOT_EXECUTE, seconds=0, log="A made-up input does not run without a sandbox.")
        with self._activity.task(), _explained(), self._working_copy() as copy:
            apart(mirror.restore, self._pristine, copy)
            completed = self._execute(job, copy, setup=False)
            if job.leaves_caches and not completed.limit:
                with self._keeping:
                    self._size += apart(mirror.keep_caches, self._pristine, copy)
            if completed.limit:
                apart(mirror.restore, self._pristine, copy)  # gives the disk back to the other jobs at once
            return completed

    def close(self) -> None:
        self._activity.stop()
        storage = self._folder.parent
        with suppress(FileNotFoundError):
            # Moved out first, since the sandbox's own removal may begin before this one has ended.
            copies.discard(self._folder.rename(storage.with_name(f"{storage.name}-{self._folder.name}")))

    @contextmanager
    def _working_copy(self) -> Iterator[Path]:
        # What a set-up installs names its own path, so without a way to relocate there is one copy.
        with self._turn if self.setup and not self._sandbox.launcher.relocates else nullcontext():
            try:
                copy = self._idle.pop()
            except IndexError:
                copy = Path(tempfile.mkdtemp(dir=self._folder))
            try:
                yield copy
            finally:
                self._idle.append(copy)

    def _execute(self, job: Job, copy: Path, *, setup: bool) -> Completed:
        self._activity.check()
        given = self._sandbox.borrowed.variables(setup=setup)
        try:
            overlay.lay(copy / "tree", job.files)
            started = time.monotonic()
            launch = self._sandbox.launcher.launch(job, copy, self._size, given, setup=setup)
        except OSError as error:
            return not_started(error)
        log = Log(self._sandbox.borrowed.secrets)
        disk = _Disk(copy)
        limit = self._supervise(launch, log, disk, started + job.timeout)
        disk.look()
        seconds = time.monotonic() - started
        outputs = copies.collect(copy / "out")
        limit = limit or launch.exceeded() or ("report" if outputs.too_large else None)
        status = launch.process.returncode
        exit_code = KILLED if limit else status if status >= 0 else 128 - status
        completed = Completed(exit_code=exit_code, seconds=seconds, log=log.text, limit=limit, outputs=outputs.files)
        where = f"of {code(str(self._folder.parent.parent))}"
        space.check(completed, disk.least_room, where, "Free some space, or set `TMPDIR`.")
        return completed

    def _supervise(self, launch: Launch, log: Log, disk: "_Disk", deadline: float) -> Limit | None:
        assert launch.process.stdout
        with launch.process.stdout as pipe, selectors.DefaultSelector() as selector:
            selector.register(pipe, selectors.EVENT_READ)
            try:
                limit = self._watch(launch, selector, log, disk, deadline)
            finally:
                launch.end()
            while selector.get_map() and not log.flooded and _read(selector, log, 0):
                pass
        return limit or ("output" if log.flooded else None)

    def _watch(
        self, launch: Launch, selector: selectors.BaseSelector, log: Log, disk: "_Disk", deadline: float
    ) -> Limit | None:
        next_poll = time.monotonic() + POLL_SECONDS
        pause = 0.0005
        while launch.process.poll() is None and not log.flooded:
            self._activity.check()
            if time.monotonic() >= deadline:
                return "time"
            if time.monotonic() >= next_poll:
                if limit := launch.exceeded():
                    return limit
                next_poll = time.monotonic() + POLL_SECONDS
            patience = LOW_DISK_POLL_SECONDS if disk.look() < space.LOW_BYTES else POLL_SECONDS
            if selector.get_map():
                _read(selector, log, patience)
            else:
                time.sleep(pause := min(pause * 2, patience))
        return None


class _Disk:
    """Remembers the least room seen while a job ran."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.least_room = space.room_in(folder)

    def look(self) -> int:
        self.least_room = min(self.least_room, space.room_in(self._folder))
        return self.least_room


def _read(selector: selectors.BaseSelector, log: Log, patience: float) -> bool:
    """Move what is waiting in the pipe to the log, and forget the pipe at its end."""
    for key, _ in selector.select(patience):
        if chunk := os.read(key.fd, 1 << 16):
            log.add(chunk)
            return True
        selector.unregister(key.fileobj)
    return False


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InfrastructureError(f"The sandbox failed: {code(str(error))}. Check the space in `TMPDIR`.") from error
