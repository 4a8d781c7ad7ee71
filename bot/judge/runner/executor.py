"""Runs specs in the sandbox, several at a time, unless the cache already has them."""

import logging
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from textwrap import indent

import msgspec

from judge.analysis.junit import ReportError, read_cases
from judge.analysis.secrets import masked, without_tokens
from judge.cache import Cache
from judge.runner.batches import batches, joined, share_of
from judge.runner.steps import read_steps
from judge.runner.workspaces import Workspaces, in_directory, setup_failed
from judge.sandbox.protocol import Completed, Job, Sandbox
from judge.types.runs import Case, Run, RunSpec, Step, digest
from judge.version import __version__

_logger = logging.getLogger(__name__)
_LOG_CHARACTERS = 6000
_MAX_RECORD_BYTES = 4 * 1024 * 1024


def _as_completed(futures: Iterable[Future[Run]]) -> Iterator[Future[Run]]:
    """Wakes now and then: a signal that another thread received is acted on only when this one runs."""
    pending = set(futures)
    while pending:
        done, pending = wait(pending, timeout=0.5, return_when=FIRST_COMPLETED)
        yield from done


def _cases(completed: Completed) -> tuple[Case, ...] | None:
    reports = [content for name, content in sorted(completed.outputs.items()) if name.endswith(".xml")]
    try:
        return read_cases(reports) if reports else None
    except ReportError:
        return None


def _as_run(completed: Completed, timeout: float, steps: Sequence[str] = (), *, setup: bool = False) -> Run:
    cases = None if setup else _cases(completed)
    return Run(
        exit_code=completed.exit_code,
        seconds=completed.seconds,
        timeout=timeout,
        cases=cases,
        steps=read_steps(completed, steps, cases is not None),
        log=completed.log,
        limit=completed.limit,
        setup_failed=setup,
        records={
            name: content[:_MAX_RECORD_BYTES].decode(errors="replace")
            for name, content in completed.outputs.items()
            if name.endswith(".jsonl") and name.isascii()
        },
    )


def _shortness(spec: RunSpec) -> tuple[bool, bool, int]:
    """A guess: only a whole suite has steps, and only a few new tests get a time limit of their own."""
    return spec.timeout is not None, not spec.steps, 0 if spec.steps else -len(spec.test_files)


@dataclass(frozen=True)
class Secrets:
    """Masked as a run comes in, before any cut could leave half of one."""

    found: tuple[str, ...] = ()  # in the candidates' changes
    passed: tuple[str, ...] = ()  # the values of variables, which the sandbox has already masked in the log

    def mask(self, run: Run) -> Run:
        # A test's name is its id, so it is masked by its own text alone, and never by what a rival holds.
        cases = run.cases and tuple(self._masked_case(case) for case in run.cases)
        steps = tuple(map(self._masked_step, run.steps))
        records = {name: masked(text, self.found + self.passed) for name, text in run.records.items()}
        return replace(run, cases=cases, steps=steps, log=self._tail(run.log), records=records)

    def _tail(self, log: str) -> str:
        return masked(log, self.found)[-_LOG_CHARACTERS:]

    def _masked_step(self, step: Step) -> Step:
        """A linter's output stays whole, since it is compared with the base's."""
        return replace(step, log=self._tail(step.log) if step.reported else masked(step.log, self.found))

    def _masked_case(self, case: Case) -> Case:
        hidden, name = self.found + self.passed, without_tokens(case.name)
        if name == case.name and not case.message and not case.failures:
            return case
        failures = tuple(
            replace(each, message=masked(each.message, hidden), subtest=masked(each.subtest, hidden))
            for each in case.failures
        )
        return replace(case, name=name, message=masked(case.message, hidden), failures=failures)


class Executor:
    def __init__(
        self,
        workspaces: Workspaces,
        sandbox_for: Callable[[str], Sandbox],
        *,
        cache: Cache | None,
        secrets: Secrets,
        jobs: int,
        timeout: float,
        connected: bool,
        progress: Callable[[str], None],
    ) -> None:
        self._connected = connected
        self._workspaces, self._sandbox_for, self._cache = workspaces, sandbox_for, cache
        self._secrets, self._jobs, self._timeout, self._progress = secrets, jobs, timeout, progress

    def __call__(self, specs: Sequence[RunSpec]) -> dict[str, Run]:
        results = {spec.key: run for spec in specs if (run := self._cached(spec))}
        pending = [spec for spec in specs if spec.key not in results]
        for spec in (spec for spec in specs if spec.key in results):
            self._log(spec, "from the cache")
        # The longest first, so that the short ones fill the gaps.
        together = batches((spec for spec in pending if not spec.alone), self._connected)
        together.sort(key=lambda batch: _shortness(batch[0]))
        crowded = self._jobs > 1 and len(together) > 1
        unanswered = self._in_parallel(together, results, crowded)
        unanswered = self._in_parallel([[spec] for spec in unanswered if spec.batch], results, False) + [
            spec for spec in unanswered if not spec.batch
        ]
        for spec in (*unanswered, *(spec for spec in pending if spec.alone)):
            self._in_parallel([[spec]], results, False)
        return results

    def _in_parallel(self, groups: list[list[RunSpec]], results: dict[str, Run], crowded: bool) -> list[RunSpec]:
        """Returns those to run again: parts of a batch that died, and time-outs that the crowd may have caused."""
        again = []
        pool = ThreadPoolExecutor(self._jobs)
        try:
            futures = {pool.submit(self._run, joined(batch)): batch for batch in groups}
            for future in _as_completed(futures):
                batch, whole = futures[future], future.result()
                for spec in batch:
                    run = whole if len(batch) == 1 else share_of(whole, spec, batch)
                    if run is None or (crowded and run.limit == "time" and not (spec.timeout or run.setup_failed)):
                        again.append(spec)
                    else:
                        results[spec.key] = run
                        self._store(spec, run)
        finally:
            # On a cancellation the workers end when their sandbox is closed.
            pool.shutdown(wait=False, cancel_futures=True)
        return again

    def _limit(self, spec: RunSpec) -> float:
        return min(self._timeout, spec.timeout or self._timeout)

    def _log(self, spec: RunSpec, cache: str) -> None:
        if _logger.isEnabledFor(logging.DEBUG):
            files = f"\n  JUDGE_TEST_FILES={' '.join(spec.test_files)}" if spec.test_files else ""
            message = f"Planned: {spec.about} ({cache}){files}\n{indent(spec.command, '  ')}"
            _logger.debug("%s", masked(message, self._secrets.found + self._secrets.passed))

    def _run(self, spec: RunSpec) -> Run:
        self._log(spec, "not in the cache" if self._cache else "there is no cache")
        suite = spec.suite
        whole = spec.stands_for or spec.code
        workspace, rest = self._workspaces.for_code(suite, whole)
        rest = {path: blob for path, blob in rest.items() if path in spec.code or path not in whole}
        rest |= {path: blob for path, blob in spec.code.items() if blob != whole[path]}
        if workspace.setup and setup_failed(workspace):
            return self._secrets.mask(_as_run(workspace.setup, 0, setup=True))
        listed = (posixpath.relpath(path, suite.directory or ".") for path in spec.test_files)
        job = Job(
            command=in_directory(suite, f"{suite.prelude}\n{spec.command}"),
            timeout=self._limit(spec),
            files=self._workspaces.files(workspace, {**rest, **spec.overlay}),
            env={"JUDGE_TEST_FILES": " ".join(listed)}
            | ({"JUDGE_TRACE": "\n".join(spec.traced[:200])} if spec.traced else {}),
            trusted=spec.trusted,
            made_up=spec.made_up,
        )
        completed = workspace.run(job)
        self._progress(f"Ran {spec.about} ({completed.seconds:.2f} s)")
        return self._secrets.mask(_as_run(completed, job.timeout, spec.steps))

    def _key(self, spec: RunSpec) -> str:
        checkout = self._workspaces.trees.identity({**spec.code, **spec.overlay})
        return digest(__version__, self._sandbox_for(spec.suite.image).identity, checkout, spec.key)

    def _cached(self, spec: RunSpec) -> Run | None:
        entry = self._cache.get(self._key(spec)) if self._cache else None
        try:
            run = msgspec.msgpack.decode(entry, type=Run) if entry else None
        except msgspec.DecodeError:
            return None
        # Under another time limit it might have ended otherwise.
        stale = run and (run.timeout < self._limit(spec) if run.limit == "time" else run.seconds > self._limit(spec))
        return None if stale else run

    def _store(self, spec: RunSpec, run: Run) -> None:
        # A set-up fails for passing reasons too, such as a registry that is down.
        if self._cache and not run.setup_failed:
            self._cache.put(self._key(spec), msgspec.msgpack.encode(run))
