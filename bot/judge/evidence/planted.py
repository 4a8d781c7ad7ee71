"""A planted test that must fail. A report that says otherwise was not written by an honest run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from judge.evidence.cases import failed, passed
from judge.evidence.context import Context
from judge.evidence.runs import CannotNarrow
from judge.languages import language_of
from judge.types.contest import Blob
from judge.types.runs import Case, Overlay, Run, digest, written

_FILES_TRIED = 5


@lru_cache(maxsize=256)
def _planted(path: str, file: Blob | None, word: str) -> Blob | None:
    language = language_of(path)
    text = language.plant(path, file.text, word) if file and language else None
    return written(text) if text else None


@dataclass(frozen=True)
class PlantedTest:
    context: Context
    path: str
    word: str  # in its name

    def over(self, overlay: Overlay) -> Overlay:
        """The overlay with the test in it; the same overlay if its file cannot take one."""
        planted = _planted(self.path, overlay.get(self.path, self.context.base.read(self.path)), self.word)
        return {**overlay, self.path: planted} if planted else overlay

    def case(self, run: Run) -> Case | None:
        return next((case for case in run.cases or () if self.word in case.name), None)

    def _passing(self, files: Sequence[str]) -> list[Case]:
        return [case for path in files for case in self.context.baseline.passing_in(self.context.base, path)]

    def silenced(self, run: Run) -> bool:
        """Its file ran, and yet it was not reported as failing."""
        if case := self.case(run):
            return not failed(case)
        # A runner may stop at the first failure, and that failure is then on show.
        stopped = any(failed(each) and each.id in self.context.baseline.passing for each in run.cases or ())
        return not stopped and any(passed(run.by_id.get(each.id)) for each in self._passing([self.path]))

    def all_ran(self, run: Run, files: Sequence[str]) -> bool:
        return all(case.id in run.by_id for case in self.context.baseline.lost(self._passing(files), run))

    def works(self, files: Sequence[str] = ()) -> bool:
        """Whether it fails on the base and keeps no test from running, as it would under `pytest -x` or a linter."""
        runs, files = self.context.runs, [self.path, *files]
        run = runs.need(runs.some({}, self.over({}), files, about="a planted test on the base", trusted=True))
        if run.cases is None and runs.suite.test_some and runs.need(runs.on_base([self.path])).cases is None:
            raise CannotNarrow
        return failed(self.case(run)) and self.all_ran(run, files)


def plant(context: Context, preferred: Sequence[str] = ()) -> PlantedTest | None:
    """In a test file that loads the changed code, or else in the one that ran last."""
    baseline, base = context.baseline, context.base
    last_by_class = list({case.classname: case for case in baseline.passing.values()}.values())
    last = (place.path for case in last_by_class[: -_FILES_TRIED - 1 : -1] if (place := base.locate(case)))
    word = "".join(chr(ord("a") + int(char, 16)) for char in digest(context.contest.base_tree)[:10])
    tests = (PlantedTest(context, path, word) for path in chain(preferred, last) if baseline.passing_in(base, path))
    return None if context.runs.by_exit_code else next((test for test in tests if test.over({})), None)
