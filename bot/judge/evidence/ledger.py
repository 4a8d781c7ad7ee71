"""The runs so far, and a note of each one that a collector looked for in vain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypedDict, Unpack

from judge.evidence.base_files import BaseFiles
from judge.model.runs import Case, Outcome, Overlay, Run, RunSpec, Suite


def _steps_as_tests(run: Run) -> Run:
    """Without a report, each step is one test."""
    codes = {step.name: step.exit_code for step in run.steps} if run.steps[1:] else {"the test command": run.exit_code}
    cases = (Case("", name, Outcome.FAILED if code else Outcome.PASSED) for name, code in codes.items())
    return replace(run, cases=tuple(cases))


class How(TypedDict, total=False):
    about: str
    steps: tuple[str, ...]
    traced: tuple[str, ...]
    attempt: int
    timeout: float | None
    tag: str
    batch: str
    alone: bool
    trusted: bool


@dataclass
class Ledger:
    suite: Suite
    base: BaseFiles
    runs: Mapping[str, Run]
    touched: tuple[str, ...]  # the base's test files that any candidate changed
    partial: bool = False  # a shard cannot see what the others will make worth a second run, so it makes them all
    by_exit_code: bool = False  # the base wrote no report, so the command as a whole is the one test
    wanted: dict[str, RunSpec] = field(default_factory=dict)
    flaky: set[str] = field(default_factory=set)  # the tests that both passed and failed on the same code, anywhere
    doubted: set[str] = field(default_factory=set)  # those that pass alone and failed twice in the whole suite

    def command(
        self, code: Overlay, overlay: Overlay, command: str, files: Sequence[str] = (), **how: Unpack[How]
    ) -> Run | None:
        spec = RunSpec(
            suite=self.suite, code=code, overlay=overlay, command=command, test_files=tuple(sorted({*files})), **how
        )
        run = self.runs.get(spec.key)
        if run is None:
            self.wanted.setdefault(spec.key, spec)
        elif self.by_exit_code and not run.limit and not run.setup_failed:
            return _steps_as_tests(run)
        return run

    def whole(
        self, code: Overlay, overlay: Overlay, files: Sequence[str] = (), suite: Suite | None = None, **how: Unpack[How]
    ) -> Run | None:
        """The whole suite, with `files` in it. `suite` gives a candidate's own test command."""
        suite = suite or self.suite
        # Left out where it cannot matter, so that one rival's push does not void the others' cached runs.
        may_read_list = not suite.test_some or "JUDGE_TEST_FILES" in suite.test
        listed = [path for path in (*self.touched, *files) if overlay.get(path, True)] if may_read_list else []
        how["steps"] = suite.steps
        return self.command(code, overlay, suite.test, listed, **how)

    def some(self, code: Overlay, overlay: Overlay, files: Sequence[str], **how: Unpack[How]) -> Run | None:
        """Only `files`, as far as the commands allow."""
        if not files:
            return self.whole(code, overlay, (), None, **how)
        listable = all(len(path.split()) == 1 and not path.startswith("-") for path in files)
        if listable and self.suite.test_some:
            return self.command(code, overlay, self.suite.test_some, files, **how)
        how["steps"] = self.suite.steps
        return self.command(code, overlay, self.suite.test, files, **how)
