"""Running the base alone, exactly as a contest would."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from judge.app.branches import open_base
from judge.app.session import Progress, open_session
from judge.report.init import BaseTrial, ProjectTrial
from judge.sources.contest import build_contest
from judge.types.contest import Subject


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
                ProjectTrial(plan.suite, context.baseline, context.runs.by_exit_code, session.setup_seconds(plan.suite))
                for plan in session.pipeline.gather()
                if (context := plan.context)
            )
            return BaseTrial(contest, projects, session.sandbox_name(), settings)
