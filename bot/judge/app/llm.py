"""Connects the optional model to one contest."""

from collections.abc import Callable

from judge.analysis.secrets import masked, secret_values
from judge.evidence.examples.extract import visible
from judge.git import Repository
from judge.git.diff import unified_diff
from judge.settings import Settings
from judge.types.contest import Contest
from judge.types.verdict import ModelReview, Scoresheet, Standing


def open_model(settings: Settings) -> Callable[[Contest, Repository, Scoresheet], ModelReview] | None:
    """Refuses bad settings now, before any test has run."""
    if not settings.llm_url and not settings.llm_model:
        return None
    from judge.llm import consult, open_client

    client = open_client(settings, settings.cache_dir)
    if client is None:
        return None

    def review(contest: Contest, repository: Repository, sheet: Scoresheet) -> ModelReview:
        eligible = [card.label for card in sheet.cards if card.standing is Standing.ELIGIBLE]
        diffs = {
            merged.label: masked(
                unified_diff(repository, contest.base_tree, merged.tree), secret_values(merged.changes)
            )
            for merged in contest.candidates
            if merged.label in eligible
        }
        return consult(
            client,
            issue=visible(contest.issue_text),
            sheet=sheet,
            diffs=diffs,
            max_calls=settings.llm_max_calls,
        )

    return review
