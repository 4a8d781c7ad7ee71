"""The set-up's result becomes an image, and each job gets a fresh container of it."""

import errno
import os
import tempfile
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from docker.errors import APIError

from judge.errors import InputError
from judge.prose import code
from judge.sandbox import environment, overlay
from judge.sandbox.activity import Activity
from judge.sandbox.container import archives, caches, services
from judge.sandbox.container.engine import Engine, explained
from judge.sandbox.container.execution import Execution, idle_container
from judge.sandbox.environment import CERTIFICATES, HOME, OUT, TREE
from judge.sandbox.protocol import Completed, File, Job
from judge.sandbox.results import Log, not_started
from judge.settings.sandbox import SandboxSettings

MOST_LAYERS = 6
GRACE_SECONDS = 300  # how long a container may outlive its job's time, for copying and for services to start


class ContainerSandbox:
    name = "container"
    runs_made_up = True

    def __init__(self, settings: SandboxSettings, trusted: bool) -> None:
        if settings.services and settings.test_network and settings.container_network == "host":
            raise InputError(
                "On the host's network every run would reach every other's `services`. "
                "Choose another `container-network`, or turn `test-network` off."
            )
        self.settings = settings
        self.borrowed = environment.borrow(settings, trusted)
        self._activity = Activity()
        self.engine = Engine(self._activity)
        self.shared: Path | None = None
        self._used = False

    @cached_property
    def identity(self) -> str:
        names = [self.settings.image, *(service.image for service in self.settings.services)]
        images = [self.engine.image(name).id for name in names]
        return environment.identity(self.name, self.settings, self.borrowed, (images, self.settings.container_network))

    def share(self, folder: Path) -> str:
        self.shared = folder
        return environment.SHARED

    def prepare(self, tree: Path, setup: Job | None) -> "ContainerWorkspace":
        self._used = True
        workspace = ContainerWorkspace(self, Activity(within=self._activity))
        workspace.set_up(tree, setup)
        return workspace

    def close(self) -> None:
        self._activity.stop()
        if self._used:
            self.engine.sweep()
        self.engine.api.close()


class ContainerWorkspace:
    def __init__(self, sandbox: ContainerSandbox, activity: Activity) -> None:
        self.setup: Completed | None = None
        self.written: frozenset[str] = frozenset()
        self._engine = sandbox.engine
        self._settings = sandbox.settings
        self._borrowed = sandbox.borrowed
        self._shared = sandbox.shared
        self._activity = activity
        self._images: list[str] = []  # the last is the one in use

    def set_up(self, tree: Path, setup: Job | None) -> None:
        engine = self._engine
        with self._activity.task(), explained("prepare a container"):
            try:
                overlay.lay(tree, setup.files if setup else {})
            except OSError as error:
                self.setup = not_started(error)
            with idle_container(
                engine, self._settings, engine.image(self._settings.image).id, online=False, seconds=0
            ) as container:
                accounts = archives.accounts(engine, container)
                with archives.upload(engine, container) as upload:
                    upload.tree(tree, self._shared)
                    for path, file in accounts.items():
                        upload.add(path, file, owner=0)
                self._commit(container)
            if setup and not self.setup:
                self.setup = self._execute(replace(setup, files={}), setup=True)

    def run(self, job: Job) -> Completed:
        if self.setup and self.setup.limit:
            return self.setup
        with self._activity.task(), explained("run a container"):
            try:
                return self._execute(job, setup=False)
            except APIError as error:
                if os.strerror(errno.ENAMETOOLONG).lower() not in str(error.explanation):
                    raise
                return not_started(OSError(errno.ENAMETOOLONG, error.explanation))

    def close(self) -> None:
        self._activity.stop()
        while self._images:
            self._engine.remove_image(self._images.pop())

    def _execute(self, job: Job, *, setup: bool) -> Completed:
        engine, settings = self._engine, self._settings
        online = setup or (settings.test_network and not job.made_up)
        seconds = job.timeout + GRACE_SECONDS
        with idle_container(engine, settings, self._images[-1], online=online, seconds=seconds) as container:
            given = {}
            with archives.upload(engine, container) as upload:
                upload.job(job.files)
                for name, path in environment.certificates().items() if online else ():
                    given[name] = f"{CERTIFICATES}/{name}"
                    upload.add(given[name], File(path.read_bytes()), owner=0)
            remedy = "The image needs `/bin/sh`, and `container-network` must name one of the engine's networks."
            with explained(f"start a container of {code(settings.image)}", remedy):
                engine.api.start(container)
            given |= self._borrowed.variables(setup=setup)
            variables = environment.job_variables(job, given, engine.image(settings.image).path)
            served = not (setup or job.made_up)
            with services.serving(engine, settings, container, self._activity) if served else nullcontext():
                execution = Execution(engine, settings, container, upload.size, Log(self._borrowed.secrets))
                completed = execution.run(job.command, variables, job.timeout, self._activity)
            if setup and not completed.limit:
                self._record_setup(container)
            elif job.leaves_caches and not completed.limit and completed.seconds >= caches.WORTH_A_SEARCH_SECONDS:
                self._keep_caches(container)
            return completed

    def _record_setup(self, container: str) -> None:
        ours = (archives.PRELUDE, f"{CERTIFICATES}/", OUT)
        changed = caches.changed_files(self._engine, container)
        paths = (path for path in changed if not path.startswith(ours) and path not in (TREE, HOME, "/tmp"))
        self.written = frozenset(path.removeprefix(f"{TREE}/") for path in paths if not overlay.in_git_folder(path))
        self._commit(container)

    def _keep_caches(self, container: str) -> None:
        engine = self._engine
        with tempfile.TemporaryFile() as spool:
            if len(self._images) < MOST_LAYERS and caches.harvest(engine, container, self._activity, spool):
                with idle_container(engine, self._settings, self._images[-1], online=False, seconds=0) as fresh:
                    engine.api.put_archive(fresh, environment.ROOT, spool)
                    self._commit(fresh)

    def _commit(self, container: str) -> None:
        self._activity.check()
        self._images.append(self._engine.api.commit(container)["Id"])
