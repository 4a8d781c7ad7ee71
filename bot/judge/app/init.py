"""Running the base alone, exactly as a contest would."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from judge.app.branches import open_base
from judge.app.session import Progress, open_session
from judge.evidence.base_files import BaseFiles
from judge.evidence.recording import can_select
from judge.languages.ci import ci_jobs
from judge.languages.protocol import ProjectFiles
from judge.languages.shell import program_of
from judge.languages.steps import scripts_for
from judge.report.init import BaseTrial, ProjectTrial
from judge.sources.contest import build_contest
from judge.types.contest import Subject


def _ci_runs_tests(base: BaseFiles) -> bool:
    files = ProjectFiles(base.paths, lambda path: blob.text if (blob := base.read(path)) else "")
    commands = (command for job in ci_jobs(files) for command in job.commands)
    return any(scripts_for(each, files).language or program_of(each) in ("tox", "nox") for each in commands)


def try_base(checkout: Path, ref: str | None, flags: Mapping[str, object], progress: Progress) -> BaseTrial:
    with open_base(checkout, ref, flags) as base:
        settings = replace(base.settings, cache_dir="")  # a cached run would not show that the set-up still works
        subject = Subject(base=base.name, base_commit=base.commit)
        contest = build_contest(
            base.repository, title="", issue_text="", subject=subject, candidates=(), settings=settings
        )
        with open_session(
            contest, base.repository, settings, trusted=True, prefer_container=False, progress=progress
        ) as session:
            projects = tuple(
                ProjectTrial(
                    plan.suite,
                    context.baseline,
                    context.runs.by_exit_code,
                    session.setup_seconds(plan.suite),
                    can_select(context.runs, context.base) and _ci_runs_tests(context.base),
                )
                for plan in session.pipeline.gather()
                if (context := plan.context)
            )
            return BaseTrial(contest, projects, session.sandbox_name(), settings)
