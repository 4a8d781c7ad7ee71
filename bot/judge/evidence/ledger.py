"""The runs so far, and a note of each one that a collector looked for in vain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypedDict, Unpack

from judge.evidence.base_files import BaseFiles
from judge.model.runs import Case, Outcome, Overlay, Run, RunSpec, Suite

WHOLE_COMMAND = Case("", "the test command", Outcome.PASSED)


class How(TypedDict, total=False):
    about: str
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
            return replace(
                run, cases=(replace(WHOLE_COMMAND, outcome=Outcome.FAILED),) if run.exit_code else (WHOLE_COMMAND,)
            )
        return run

    def whole(self, code: Overlay, overlay: Overlay, files: Sequence[str] = (), **how: Unpack[How]) -> Run | None:
        """The whole suite, with `files` in it."""
        # Left out where it cannot matter, so that one rival's push does not void the others' cached runs.
        may_read_list = not self.suite.test_some or "JUDGE_TEST_FILES" in self.suite.test
        listed = [path for path in (*self.touched, *files) if overlay.get(path, True)] if may_read_list else []
        return self.command(code, overlay, self.suite.test, listed, **how)

    def some(self, code: Overlay, overlay: Overlay, files: Sequence[str], **how: Unpack[How]) -> Run | None:
        """Only `files`, as far as the commands allow."""
        if not files:
            return self.whole(code, overlay, **how)
        listable = all(len(path.split()) == 1 and not path.startswith("-") for path in files)
        return self.command(code, overlay, (listable and self.suite.test_some) or self.suite.test, files, **how)
