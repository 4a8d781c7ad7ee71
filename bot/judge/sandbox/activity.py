"""Closing a sandbox while other threads work in it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from judge.errors import InfrastructureError


class Activity:
    """Counts the tasks under way. Each calls `check` often, and cleans up after itself when that raises."""

    def __init__(self, within: "Activity | None" = None) -> None:
        self._within = within
        self._changed = threading.Condition()
        self._tasks = 0
        self._stopped = False

    def check(self) -> None:
        if self._within:
            self._within.check()
        if self._stopped:
            raise InfrastructureError("The sandbox was closed before the run had ended.")

    @contextmanager
    def task(self) -> Iterator[None]:
        with self._within.task() if self._within else nullcontext():
            with self._changed:
                self.check()
                self._tasks += 1
            try:
                yield
            finally:
                with self._changed:
                    self._tasks -= 1
                    self._changed.notify_all()

    def stop(self) -> None:
        """Refuse new tasks, and wait for the others to notice."""
        with self._changed:
            self._stopped = True
            self._changed.wait_for(lambda: not self._tasks)
