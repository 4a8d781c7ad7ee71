"""What `judge init` prints about a run of the base."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from judge.evidence.baseline import Baseline
from judge.evidence.cases import failed
from judge.languages import language_of, role_of
from judge.logs import cause_in, lacks_network
from judge.policy import sentence
from judge.policy.phrases import test_names
from judge.prose import code, count, listing
from judge.report.text import wrap
from judge.settings import Settings
from judge.types.contest import Contest, Role
from judge.types.runs import Outcome, Suite

_MOST_NAMED = 10
SLOW_SECONDS = 30  # below it, starting the runner for a few files costs much of what selecting saves


@dataclass(frozen=True)
class ProjectTrial:
    suite: Suite
    base: Baseline
    by_exit_code: bool
    setup_seconds: float
    suits_affected: bool  # its tests can be selected, and a workflow runs them all anyway


@dataclass(frozen=True)
class BaseTrial:
    contest: Contest
    projects: tuple[ProjectTrial, ...]
    sandbox: str
    settings: Settings

    @property
    def problems(self) -> bool:
        return any(project.base.problem for project in self.projects)


def render_trial(trial: BaseTrial) -> str:
    subject = trial.contest.subject
    blind_spots = [wrap(each, "- ") for each in dict.fromkeys(_blind_spots(trial))]
    left_out = [wrap(each, "- ") for each in _left_out(trial)]
    sections = [
        [wrap(f"Ran {code(subject.base)} at {subject.base_commit[:7]}, in the {trial.sandbox} sandbox.")],
        *(
            [
                wrap(text, f"{label:<9}")
                for label, text in (*_commands(project, trial), *_results(project), *_tips(project, trial))
            ]
            for project in trial.projects
        ),
        ["What your workflows do and the judge does not:", *left_out] if left_out else [],
        ["What the judge will not see:", *blind_spots] if blind_spots else [],
    ]
    return "\n\n".join("\n".join(section) for section in sections if section) + "\n"


def _commands(project: ProjectTrial, trial: BaseTrial) -> Iterator[tuple[str, str]]:
    suite = project.suite
    own = next((each for each in trial.settings.projects if each.name == suite.name), None)

    def described(setting: str, value: str) -> str:
        given = getattr(trial.settings, setting) or getattr(own, setting, "")
        source = dict(suite.sources).get(setting)
        origin = "from your settings or flags" if given else f"from {code(source)}" if source else "the judge's default"
        return f"{code(value, 900)} ({origin})" if value else "none"

    if suite.name:
        yield "Project:", code(suite.name)
    yield "Set-up:", described("setup", suite.setup)
    yield "Test:", described("test", suite.command)
    if suite.variables:
        yield "Env:", f"{code(' '.join(map('='.join, suite.variables)), 900)} (from your workflow)"
    unused = "" if trial.sandbox == "container" else ". The Action will use it; this run used this machine's programs"
    yield "Image:", described("image", suite.image) + unused


def _results(project: ProjectTrial) -> Iterator[tuple[str, str]]:
    base, run = project.base, project.base.run
    for step in run.steps if len(run.steps) > 1 or (run.exit_code and not base.problem) else ():
        explained = step.reported and any(map(failed, run.cases or ()))
        cause = "" if explained or base.problem else cause_in(step.log)
        result = f"fails with exit code {step.exit_code}" if step.exit_code else "passes"
        yield "Step:", f"{code(step.name or project.suite.command)} {result}{cause and ': ' + code(cause, 200)}"
    if run.cases and not project.by_exit_code:
        failing, counts = list(filter(failed, run.cases)), base.counts
        yield (
            "Tests:",
            f"{counts[Outcome.PASSED]:,} passed, {len(failing):,} failed, {counts[Outcome.SKIPPED]:,} skipped",
        )
        if failing:
            yield "Failed:", test_names(failing, _MOST_NAMED)
        if base.commonest_cause and not base.problem:
            yield "", f"Commonest cause: {code(base.commonest_cause, 200)}"
    tests = "" if run.setup_failed else f", {run.seconds:.1f} s for the tests"
    yield "Time:", f"{project.setup_seconds:.1f} s for the set-up{tests}"
    if base.problem:
        yield "Problem:", f"{sentence(base.problem)}."


def _tips(project: ProjectTrial, trial: BaseTrial) -> Iterator[tuple[str, str]]:
    is_slow = project.base.run.seconds >= SLOW_SECONDS and not project.base.problem
    if is_slow and project.suits_affected and trial.settings.suite == "full":
        yield (
            "Tip:",
            "The suite is slow and your CI runs it anyway. With `suite: affected`, only the recommended candidate "
            "runs all of it, and the others the tests that reach their change.",
        )


def _left_out(trial: BaseTrial) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for what, why in dict.fromkeys(each for project in trial.projects for each in project.suite.left_out):
        by_reason.setdefault(why, []).append(code(what, 100))
    for why, things in by_reason.items():
        yield f"{why}: {listing(things, 3 * _MOST_NAMED)}."


def _blind_spots(trial: BaseTrial) -> Iterator[str]:
    for project in trial.projects:
        where = f" in {code(project.suite.name)}" if project.suite.name else ""
        offline = [case for case in project.base.run.cases or () if failed(case) and lacks_network(case.message)]
        if offline:
            remedy = "" if trial.settings.test_network else " Allow it with `test-network`."
            yield f"Tests that need the network{where}: {test_names(offline, 3)}.{remedy}"
        if project.base.problem:
            continue
        if project.by_exit_code:
            yield f"Results by test{where}: only the exit code counts. Have `test` write JUnit XML to `$JUNIT_XML`."
        if not project.suite.test_some:
            yield (
                f"A few test files alone{where}: every run is of the whole suite, no condition is flipped and no work "
                "is counted. Give that command as `test-some`."
            )
    for missing in trial.contest.missing[:_MOST_NAMED]:
        yield f"{code(missing.path)}: {missing.reason}."
    if rest := len(trial.contest.missing[_MOST_NAMED:]):
        yield f"The content of {count(rest, 'more path')}."
    sources = (path for path in trial.contest.base_paths if role_of(path) is Role.SOURCE and not language_of(path))
    if suffixes := Counter(PurePosixPath(path).suffix for path in sorted(sources)):
        kinds = listing([code(suffix) for suffix, _ in suffixes.most_common()], 5)
        yield f"Findings in {count(suffixes.total(), 'source file')} ({kinds}): it does not know the language."
    if trial.sandbox == "process":
        yield "What a candidate does to this machine: there is no sandbox here. Install bubblewrap or Docker."
