"""How a collector asks for runs. It starts none: one that is missing is noted as wanted, for the next round."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypedDict, Unpack

from judge.types.runs import Case, Outcome, Overlay, Run, RunSpec, Suite


class NotYet(Exception):
    """A run is missing that the collector cannot go on without."""


class CannotNarrow(Exception):
    """The command for a few files runs no test, even on the base."""


class How(TypedDict, total=False):
    about: str
    traced: tuple[str, ...]
    timeout: float | None
    tag: str
    batch: str
    trusted: bool


def again(spec: RunSpec, attempt: int = 1) -> RunSpec:
    """The same run once more. A candidate's runs alone, so that a clash with a parallel run does not count."""
    alone = not spec.trusted and spec.timeout is None
    return replace(spec, attempt=attempt, alone=alone, about=f"{spec.about}, again")


def needed(run: Run | None) -> Run:
    if run is None:
        raise NotYet
    return run


def _steps_as_tests(run: Run) -> Run:
    codes = {step.name: step.exit_code for step in run.steps} if run.steps[1:] else {"the test command": run.exit_code}
    cases = (Case("", name, Outcome.FAILED if code else Outcome.PASSED) for name, code in codes.items())
    return replace(run, cases=tuple(cases))


@dataclass
class Runs:
    suite: Suite
    done: Mapping[str, Run]
    touched: tuple[str, ...]  # the base's test files that any candidate changed
    by_exit_code: bool = False  # the base wrote no report, so each step of the command is one test
    wanted: dict[str, RunSpec] = field(default_factory=dict)

    def command(
        self, code: Overlay, overlay: Overlay, command: str, files: Sequence[str] = (), **how: Unpack[How]
    ) -> RunSpec:
        steps = self.suite.steps if command == self.suite.test else ()
        listed = tuple(sorted({*files}))
        return RunSpec(
            suite=self.suite, code=code, overlay=overlay, command=command, test_files=listed, steps=steps, **how
        )

    def whole(
        self, code: Overlay, overlay: Overlay, files: Sequence[str] = (), suite: Suite | None = None, **how: Unpack[How]
    ) -> RunSpec:
        """The whole suite, with `files` in it. `suite` gives a candidate's own test command."""
        suite = suite or self.suite
        # Left out where it cannot matter, so that one rival's push does not void the others' cached runs.
        may_read_list = not suite.test_some or "JUDGE_TEST_FILES" in suite.test
        listed = [path for path in (*self.touched, *files) if overlay.get(path, True)] if may_read_list else []
        return replace(self.command(code, overlay, suite.test, listed, **how), steps=suite.steps)

    def some(self, code: Overlay, overlay: Overlay, files: Sequence[str], **how: Unpack[How]) -> RunSpec:
        """Only `files`, as far as the commands allow; with none, the whole suite."""
        if not files:
            return self.whole(code, overlay, (), None, **how)
        listable = all(len(path.split()) == 1 and not path.startswith("-") for path in files)
        return self.command(code, overlay, (listable and self.suite.test_some) or self.suite.test, files, **how)

    def on_base(self, files: Sequence[str] = ()) -> RunSpec:
        return self.some({}, {}, files, about="the base's tests", trusted=True)

    def get(self, spec: RunSpec) -> Run | None:
        run = self.done.get(spec.key)
        if run is None:
            self.wanted.setdefault(spec.key, spec)
        return _steps_as_tests(run) if run and self.by_exit_code and not run.limit and not run.setup_failed else run

    def need(self, spec: RunSpec, *beside: RunSpec) -> Run:
        """The run, or `NotYet`. Those `beside` it are asked for in the same round."""
        run, *_ = map(self.get, (spec, *beside))
        return needed(run)
