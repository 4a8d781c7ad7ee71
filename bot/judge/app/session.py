"""Builds what does I/O for one contest, and takes the contest through the stages."""

import gc
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING

from judge.analysis import analyse
from judge.analysis.project import Project
from judge.analysis.secrets import secret_values
from judge.cache import Cache
from judge.errors import InputError
from judge.evidence.base_files import BaseFiles
from judge.evidence.context import Scope, Wishes
from judge.evidence.planner import Planner
from judge.evidence.suites import choose_suites
from judge.files import decode
from judge.git import Repository
from judge.languages.protocol import ProjectFiles
from judge.pipeline import Pipeline
from judge.prose import code
from judge.report.scorecards import scoresheet
from judge.report.verdicts import decide
from judge.runner.analyses import cached_analyses
from judge.runner.executor import Executor, Secrets
from judge.runner.shards import Shard, encode_shard, read_shards
from judge.runner.trees import Trees
from judge.runner.workspaces import Workspaces
from judge.sandbox import open_sandbox
from judge.sandbox.protocol import Sandbox
from judge.sandbox.results import SHORTEST_SECRET
from judge.settings import Settings, apply
from judge.settings.file import SETTINGS_PATHS, TEMPLATES_FOLDER, parse_settings
from judge.types.contest import Contest, Snippet
from judge.types.evidence import Evidence
from judge.types.facts import Fact
from judge.types.runs import Suite
from judge.types.verdict import ModelReview, Override, Verdict

if TYPE_CHECKING:
    from judge.app.llm import Consultation

Progress = Callable[[str], None]
# Syntax trees are many objects with no cycles. At Python's default, looking for cycles takes longer than parsing.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def base_settings(
    repository: Repository, base_commit: str, given: Mapping[str, object] = {}, source: str = ""
) -> Settings:
    """The defaults, then the file on the base, then what `source` gives."""
    settings = Settings()
    found = [path for path in repository.entries(base_commit) if path.lower() in SETTINGS_PATHS]
    if len(found) > 1:
        raise InputError(f"Both {code(found[0])} and {code(found[1])} hold settings. Keep one.")
    for path in found:
        blob = repository.read(base_commit, path)
        if blob is None or len(blob.content) < blob.size or not blob.mode.startswith("100"):
            raise InputError(f"{code(path)} is a link or far too large. Make it a small, ordinary file.")
        settings = apply(settings, parse_settings(blob.content, path), code(path))
    return apply(settings, given, source)


def base_templates(repository: Repository, base_commit: str) -> dict[str, str]:
    paths = [path for path in repository.entries(base_commit) if path.startswith(TEMPLATES_FOLDER)]
    blobs = {path: repository.read(base_commit, path) for path in paths if path.endswith(".j2")}
    return {path.removeprefix(TEMPLATES_FOLDER): decode(blob.content, path) for path, blob in blobs.items() if blob}


@dataclass(frozen=True)
class Session:
    pipeline: Pipeline
    sandbox_name: Callable[[], str]
    workspaces: Workspaces

    def setup_seconds(self, suite: Suite) -> float:
        setup = self.workspaces.for_code(suite, {})[0].setup
        return setup.seconds if setup else 0.0


def _base_files(contest: Contest, repository: Repository) -> BaseFiles:
    return BaseFiles(
        contest.base_paths,
        partial(repository.read, contest.subject.base_commit),
        partial(repository.search, contest.subject.base_commit),
        partial(repository.lines, contest.subject.base_commit),
        read_at=repository.read,
    )


def open_model(contest: Contest, repository: Repository, settings: Settings) -> "Consultation | None":
    """Refuses bad settings now, before any test has run."""
    if not settings.llm_url and not settings.llm_model:
        return None
    from judge.app.llm import Consultation
    from judge.llm import open_client

    client = open_client(settings, settings.cache_dir)
    base = _base_files(contest, repository)
    return Consultation(client, contest, repository, base, settings.llm_max_calls) if client else None


def _planners(
    contest: Contest, repository: Repository, settings: Settings, prefer_container: bool, only: frozenset[str] | None
) -> list[Planner]:
    base = _base_files(contest, repository)
    contained = settings.sandbox == "container" or (prefer_container and settings.sandbox == "auto")
    scope = Scope(is_matrix=only is not None) if settings.suite == "affected" else None
    suites = choose_suites(contest, base, settings, contained=contained)
    return [Planner(contest, suite, base, only, scope) for suite in suites]


def _project(contest: Contest, repository: Repository) -> Project:
    def read(path: str) -> str:
        blob = repository.read(contest.subject.base_commit, path)
        return blob.text if blob else ""

    issue = f"{contest.title}\n\n{contest.issue_text}" if contest.subject.issue else contest.issue_text
    return Project(contest.base_tree, ProjectFiles(contest.base_paths, read), issue)


@contextmanager
def open_session(
    contest: Contest,
    repository: Repository,
    settings: Settings,
    *,
    trusted: bool,
    prefer_container: bool,
    progress: Progress,
    only: frozenset[str] | None = None,
) -> Iterator[Session]:
    planners = _planners(contest, repository, settings, prefer_container, only)
    cache_folder = Path(settings.cache_dir).expanduser().resolve() if settings.cache_dir else None
    hidden = [folder for folder in (repository.folder, repository.checkout, cache_folder) if folder]
    sandboxes: dict[str, Sandbox] = {}
    opening = threading.Lock()
    with ExitStack() as stack:

        def sandbox_for(image: str) -> Sandbox:
            with opening:
                if image not in sandboxes:
                    wanted = replace(settings, image=image)
                    sandboxes[image] = open_sandbox(
                        wanted, trusted=trusted, prefer_container=prefer_container, hidden=hidden
                    )
                    stack.callback(sandboxes[image].close)
                    if sandboxes[image].name == "process":
                        progress("Warning: there is no sandbox here, so the candidates run as plain processes.")
                return sandboxes[image]

        cache = Cache(cache_folder, os.environ.get("JUDGE_CACHE_KEY", "")) if cache_folder else None
        if cache:
            stack.callback(cache.prune)
        trees = Trees(repository, contest.subject.base_commit)
        stack.callback(trees.close)
        workspaces = Workspaces(trees, planners[0].base, sandbox_for, settings.setup_timeout, progress)
        executor = Executor(
            workspaces,
            sandbox_for,
            cache=cache,
            secrets=Secrets(
                found=tuple(
                    sorted(secret_values(c for merged in contest.candidates for c in merged.changes), reverse=True)
                ),
                passed=tuple(
                    value for name in settings.env if len(value := os.environ.get(name, "")) >= SHORTEST_SECRET
                ),
            ),
            jobs=settings.jobs or len(os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(2)),
            timeout=settings.timeout,
            connected=settings.test_network or bool(settings.services),
            progress=progress,
        )
        analysis = partial(partial(cached_analyses, cache) if cache else analyse, project=_project(contest, repository))
        pipeline = Pipeline(
            contest=contest,
            planners=planners,
            execute=executor,
            analyse=analysis,
            sandbox=lambda: next(iter(sandboxes.values()), None),
            network=settings.test_network,
            search=settings.search,
        )
        yield Session(pipeline, lambda: next((s.name for s in sandboxes.values()), ""), workspaces)


def _from_shards(
    contest: Contest, repository: Repository, settings: Settings, prefer_container: bool, paths: Sequence[Path]
) -> Pipeline:
    shard, problems = read_shards(paths, contest)
    planners = _planners(contest, repository, settings, prefer_container, frozenset(shard.trees))
    return Pipeline(
        contest=contest,
        planners=planners,
        execute=None,
        analyse=partial(analyse, project=_project(contest, repository)),
        sandbox=lambda: SimpleNamespace(name=shard.sandbox, runs_made_up=True),
        network=settings.test_network,
        search=settings.search,
        known=problems,
        absent=tuple(each.label for each in contest.candidates if not each.problem and each.label not in shard.trees),
        runs=shard.runs,
    )


def judge_contest(
    contest: Contest,
    repository: Repository,
    settings: Settings,
    *,
    trusted: bool = False,
    prefer_container: bool = False,
    progress: Progress,
    overrides: Sequence[Override] = (),
    shards: Sequence[Path] | None = None,
    keep: Callable[[Evidence], None] | None = None,
    known: Sequence[Fact] = (),
    ahead: ModelReview | None = None,
) -> Verdict:
    """`keep` is handed the evidence. `known` holds facts that need no run.

    With `shards` nothing runs. `ahead` has the model's inputs from an earlier job or an earlier verdict.
    """

    def verdict(evidence: Evidence, review: ModelReview | None) -> Verdict:
        sheet = scoresheet(evidence, only_the_winner_passes=settings.require_recommended)
        return decide(sheet, settings, overrides=overrides, review=review)

    model = open_model(contest, repository, settings)
    with ExitStack() as stack:
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        if shards is None:
            session = stack.enter_context(
                open_session(
                    contest, repository, settings, trusted=trusted, prefer_container=prefer_container, progress=progress
                )
            )
            pipeline = session.pipeline
        else:
            pipeline = _from_shards(contest, repository, settings, prefer_container, shards)
        pipeline.known = (*known, *pipeline.known)
        if model:
            evidence, review = model.judge(pipeline, verdict, ahead)
        else:
            evidence, review = pipeline.evidence(lambda each: verdict(each, None).recommended), None
    if keep:
        keep(evidence)
    return verdict(evidence, review)


def gather_shard(
    contest: Contest,
    repository: Repository,
    settings: Settings,
    *,
    only: str | None,
    prefer_container: bool,
    progress: Progress,
    snippets: Sequence[Snippet] = (),
) -> bytes:
    """One candidate's evidence, or everyone's. `snippets` are a model's."""
    labels = None if only is None else frozenset([only])
    settings = replace(settings, suite="full")  # who leads is known only when the shards are put together
    with open_session(
        contest, repository, settings, trusted=False, prefer_container=prefer_container, progress=progress, only=labels
    ) as session:
        pipeline = session.pipeline
        pipeline.gather(Wishes(snippets=tuple(snippets)))
    mine = [each for planner in pipeline.planners for each in planner.candidates if only in (None, each.label)]
    own = frozenset(
        key for key, spec in pipeline.specs.items() if any((spec.stands_for or spec.code) == each.code for each in mine)
    )
    trees = {each.label: each.merged.tree for each in mine}
    return encode_shard(Shard(sandbox=session.sandbox_name(), trees=trees, runs=pipeline.runs, own=own))
