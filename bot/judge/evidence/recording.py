"""The base's run under `suite: affected`, which records what each Python test file reaches."""

from collections.abc import Sequence
from dataclasses import replace

from judge.evidence.base_files import BaseFiles
from judge.evidence.baseline import Baseline, baseline_of
from judge.evidence.cases import breakdown, failed
from judge.evidence.runs import Runs, again
from judge.languages.dependents import packages_command, related_command
from judge.languages.python.reach import Reach, read_reach, recording
from judge.types.runs import Case, RunSpec

_MOST_TO_LOCATE = 2000


def _spec(runs: Runs, base: BaseFiles) -> RunSpec | None:
    some = runs.suite.test_some
    is_python = any(path.endswith(".py") for path in base.test_paths)
    if not (some and is_python) or related_command(some) or packages_command(some):
        return None
    plain = runs.on_base()
    return replace(plain, command=recording(plain.command))


def can_select(runs: Runs, base: BaseFiles) -> bool:
    some = runs.suite.test_some
    return not runs.by_exit_code and bool(related_command(some) or packages_command(some) or _spec(runs, base))


def files_holding(base: BaseFiles, cases: Sequence[Case]) -> list[str] | None:
    """None if any cannot be found."""
    places = [base.locate(case) for case in cases] if len(cases) <= _MOST_TO_LOCATE else [None]
    return sorted({place.path for place in places if place}) if all(places) else None


def recorded_baseline(runs: Runs, base: BaseFiles) -> Baseline | None:
    """A failure on the base counts against nobody, so none is believed that the recorder may have caused."""
    spec = _spec(runs, base)
    if spec is None:
        return baseline_of(runs)
    if (run := runs.get(spec)) is None:
        return None
    failing = [case for case in run.cases or () if failed(case)]
    files = files_holding(base, failing)
    unexplained = any(step.exit_code and not (step.reported and failing) for step in run.steps)
    if not run.cases or breakdown(run) or files is None or unexplained:
        return baseline_of(runs)
    plain = runs.get(again(runs.on_base(files))) if files else run
    if plain is None:
        return None
    return Baseline(run) if all(failed(plain.by_id.get(case.id)) for case in failing) else baseline_of(runs)


def recorded(runs: Runs, base: BaseFiles, baseline: Baseline) -> tuple[Reach, list[str]] | None:
    """The record, and the test files that ran otherwise under the recorder. None unless it covers every test."""
    spec = _spec(runs, base)
    run = runs.done.get(spec.key) if spec else None
    if run is None or breakdown(run):
        return None
    reach = read_reach(*(text for name, text in sorted(run.records.items()) if name.startswith("reach-")))
    tests = [case for case in baseline.run.cases or () if case.classname]
    differing = [case for case in tests if case.id in run.by_id and run.by_id[case.id].outcome is not case.outcome]
    disturbed = files_holding(base, differing)
    return (reach, disturbed) if reach.tests_seen >= max(len(tests), 1) and disturbed is not None else None
