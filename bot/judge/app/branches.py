"""Judging the branches of a local repository."""

import os
import shlex
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from judge.app.session import Progress, base_settings, base_templates, judge_contest
from judge.files import MEGABYTE, read_text
from judge.git import Repository
from judge.languages.layout import in_test_folder
from judge.prose import one_line
from judge.settings import Settings
from judge.settings.flags import answer_flags, reproduce_flags
from judge.settings.ranking import RankSettings
from judge.settings.running import RunSettings
from judge.settings.sandbox import SandboxSettings
from judge.sources.branches import commit_of, default_base, local_candidates
from judge.sources.contest import build_contest
from judge.sources.tries import read_tries
from judge.sources.uncommitted import IsOurs
from judge.types.contest import Answer, Subject
from judge.types.evidence import Evidence
from judge.types.verdict import Verdict

SETTINGS = (RunSettings, RankSettings, SandboxSettings)  # those that apply to local branches
_STDOUT, _STDERR = 1, 2


@dataclass(frozen=True)
class LocalBase:
    repository: Repository
    name: str
    commit: str
    settings: Settings


@contextmanager
def open_base(checkout: Path, ref: str | None, flags: Mapping[str, object]) -> Iterator[LocalBase]:
    """The base of the user's checkout, which is only read. Without `ref` it is the main branch."""
    with (
        tempfile.TemporaryDirectory(prefix="judge-git-") as scratch,
        Repository.borrow(Path(scratch, "repository"), checkout) as repository,
    ):
        name = ref or default_base(repository, checkout)
        commit = commit_of(repository, checkout, name)
        yield LocalBase(repository, name, commit, base_settings(repository, commit, flags, "the command line"))


def _own_files(issue_file: Path | None, try_files: Sequence[Path], settings: Settings) -> IsOurs:
    """What this command reads, caches and is redirected to. Lying in a working tree, it is no part of the patch."""
    # A file in a test folder is one of the patch's tests, even if it is tried too.
    inputs = [issue_file, *(path for path in try_files if not in_test_folder(os.path.relpath(path)))]
    cache = Path(settings.cache_dir).expanduser() if settings.cache_dir else None
    places = [path.resolve() for path in (*inputs, cache) if path]
    outputs = [os.fstat(_STDOUT), os.fstat(_STDERR)]

    def is_ours(path: Path) -> bool:
        is_output = path.exists() and any(os.path.samestat(path.stat(), output) for output in outputs)
        return is_output or any(map(path.is_relative_to, places))

    return is_ours


def judge_branches(
    checkout: Path,
    refs: Sequence[str],
    *,
    base_ref: str | None,
    issue_file: Path | None,
    flags: Mapping[str, object],
    progress: Progress,
    worktrees: bool = False,
    answers: Sequence[Answer] = (),
    try_files: Sequence[Path] = (),
    keep: Callable[[Evidence], None] | None = None,
) -> tuple[Verdict, Mapping[str, str]]:
    """The verdict, and the base's templates."""
    issue = read_text(issue_file, MEGABYTE) if issue_file else ""
    tries = read_tries(try_files)
    with open_base(checkout, base_ref, flags) as base:
        repository, settings = base.repository, base.settings
        issue_flag = ["--issue-file", issue_file.name] if issue_file else []
        same = reproduce_flags(settings, base_settings(repository, base.commit), SETTINGS)
        words = ["judge", "branches", *same, "--base", base.name, *issue_flag, *answer_flags(answers)]
        for path in try_files:
            words += ["--try", path.name]
        words += [*["--worktrees"] * worktrees, *dict.fromkeys(refs)]
        is_ours = _own_files(issue_file, try_files, settings)
        contest = build_contest(
            repository,
            title=one_line(issue.strip().partition("\n")[0].lstrip("# "), 200) or f"Branches for {base.name}",
            issue_text=issue,
            subject=Subject(base=base.name, base_commit=base.commit, reproduce=shlex.join(words)),
            candidates=local_candidates(repository, checkout, refs, base.commit, worktrees, is_ours),
            answers=answers,
            tries=tries,
            settings=settings,
        )
        templates = base_templates(repository, base.commit)
        return judge_contest(contest, repository, settings, trusted=True, progress=progress, keep=keep), templates
