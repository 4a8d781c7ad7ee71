"""Connects the optional model to one contest."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import msgspec

from judge.analysis.secrets import masked, secret_values, without_tokens
from judge.evidence.base_files import BaseFiles
from judge.evidence.examples.extract import visible
from judge.git import Repository
from judge.git.diff import unified_diff
from judge.llm import ModelClient, consult
from judge.llm.budget import CallBudget
from judge.llm.choosing import as_shown
from judge.llm.inputs import MOST_LEADERS, Inquiry, gave
from judge.llm.material import Material
from judge.pipeline import Pipeline
from judge.report.scorecards import scoresheet
from judge.types.contest import Contest, Snippet
from judge.types.evidence import Evidence
from judge.types.trials import Trial
from judge.types.verdict import ModelReview, Standing, Verdict

Decide = Callable[[Evidence, ModelReview | None], Verdict]
NO_SANDBOX = "The model was not asked for inputs, because they run only in a sandbox."


@dataclass(frozen=True)
class Consultation:
    client: ModelClient
    contest: Contest
    repository: Repository
    base: BaseFiles
    max_calls: int

    def inputs_ahead(self) -> ModelReview:
        """The first round alone, for a job that may run nothing. With no leader yet, the commonest fixes stand in."""
        patches = [Material(each, self.base) for each in self.contest.candidates if not each.problem]
        copies = Counter(each.source_diff for each in patches)
        patches.sort(key=lambda each: (-copies[each.source_diff], len(each.source_diff), each.source_diff))
        budget = CallBudget(self.client, self.max_calls)
        inquiry = self._inquiry(budget, patches, among=())
        inquiry.first_round()
        return replace(budget.review(), inputs=tuple(inquiry.snippets))

    def judge(self, pipeline: Pipeline, decide: Decide, ahead: ModelReview | None) -> tuple[Evidence, ModelReview]:
        """The evidence, with the few inputs of the model's that are worth showing."""
        budget = CallBudget(self.client, self.max_calls, ahead)

        def leader(evidence: Evidence) -> str | None:
            return decide(_with_rows(evidence, ()), None).recommended

        def run(snippets: Sequence[Snippet]) -> list[Trial]:
            return _rows(pipeline.evidence(leader, snippets, is_last=False))

        plain = pipeline.evidence(leader, is_last=False)
        verdict = decide(plain, None)
        among = [row.label for row in verdict.ranking if row.standing is Standing.ELIGIBLE]
        inquiry = self._inquiry(budget, self._strongest_first(verdict, among), among)
        sandbox = pipeline.sandbox()
        answered = {each.question for each in self.contest.answers}
        if pipeline.execute and sandbox and sandbox.runs_made_up:
            inquiry.first_round()
            inquiry.follow_up(run)
            inquiry.add(filter(None, map(self._recall, sorted(answered))))
        elif pipeline.execute and inquiry.leaders:
            budget.notes.append(NO_SANDBOX)
        inquiry.add(ahead.inputs if ahead else ())
        review = consult(budget, issue=inquiry.issue, sheet=scoresheet(plain), diffs=self._diffs(among))

        def narrowed(evidence: Evidence) -> Evidence:
            rows = _rows(evidence)
            unanswered = inquiry.chosen([row for row in rows if row.id not in answered])
            return _with_rows(evidence, [*(row for row in rows if row.id in answered), *unanswered])

        evidence = narrowed(
            pipeline.evidence(lambda each: decide(narrowed(each), review).recommended, inquiry.snippets)
        )
        sources = {row.id: each for row in _rows(evidence) for each in inquiry.snippets if gave(each, row)}
        for question, snippet in sources.items():
            self.client.remember(question, msgspec.json.encode(snippet).decode())
        evidence = _with_rows(evidence, list(map(as_shown, _rows(evidence))))
        return evidence, replace(review, inputs=tuple(dict.fromkeys(sources.values())))

    def _recall(self, question: str) -> Snippet | None:
        """An answer must outlive a push, after which the model writes other inputs."""
        try:
            return msgspec.json.decode(self.client.recall(question) or "", type=Snippet)
        except msgspec.DecodeError:
            return None

    def _strongest_first(self, verdict: Verdict, among: Sequence[str]) -> list[Material]:
        """One for each distinct change."""
        candidates = {each.label: each for each in self.contest.candidates}
        distinct: dict[str, str] = {}
        for row in verdict.ranking:
            if row.label in among and row.fingerprint:
                distinct.setdefault(row.fingerprint, row.label)
        return [Material(candidates[label], self.base) for label in distinct.values()]

    def _inquiry(self, budget: CallBudget, patches: Sequence[Material], among: Sequence[str]) -> Inquiry:
        distinct: dict[str, Material] = {}
        for patch in patches:
            if patch.language:
                distinct.setdefault(patch.source_diff, patch)
        secrets = secret_values(change for each in self.contest.candidates for change in each.changes)
        return Inquiry(
            budget=budget,
            issue=visible(self.contest.issue_text),
            base=self.base,
            mask=lambda text: without_tokens(masked(text, sorted(secrets, reverse=True))),
            leaders=list(distinct.values())[:MOST_LEADERS],
            among=among,
        )

    def _diffs(self, labels: Sequence[str]) -> dict[str, str]:
        return {
            each.label: masked(
                unified_diff(self.repository, self.contest.base_tree, each.tree), secret_values(each.changes)
            )
            for each in self.contest.candidates
            if each.label in labels
        }


def _rows(evidence: Evidence) -> list[Trial]:
    return [each for each in evidence.trials if each.source == "model"]


def _with_rows(evidence: Evidence, rows: Sequence[Trial]) -> Evidence:
    return replace(evidence, trials=(*(each for each in evidence.trials if each.source != "model"), *rows))
