"""The collectors' observations and the static analysis become the contest's evidence."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields, replace
from typing import TypeVar

import msgspec

from judge.analysis.secrets import masked, secret_values
from judge.evidence.examples.extract import visible
from judge.evidence.planner import Plan
from judge.evidence.shape import shape_of
from judge.evidence.summary import summary_of
from judge.types.analysis import Analysis
from judge.types.contest import Contest, MergedCandidate
from judge.types.evidence import CandidateEvidence, Counts, Evidence, Observation
from judge.types.facts import Fact
from judge.types.runs import Outcome
from judge.types.trials import Trial
from judge.types.verdict import Procedure, SpareTests

T = TypeVar("T")

_MOST_MISSING = 5


def _total(counts: Sequence[Counts]) -> Counts:
    names = [entry.name for entry in fields(Counts) if entry.name != "candidate"]
    return Counts(candidate="", **{name: sum(getattr(each, name) for each in counts) for name in names})


def _candidate(
    contest: Contest, merged: MergedCandidate, observations: Sequence[Observation], analysis: Analysis
) -> CandidateEvidence:
    seen = (each for each in observations if isinstance(each, Fact | Counts))
    own = [each for each in seen if each.candidate == merged.label]
    counts = _total([each for each in own if isinstance(each, Counts)])
    facts = [each for each in own if isinstance(each, Fact)]
    if merged.problem:
        facts.append(Fact("cannot-merge", values={"reason": merged.problem}))
    elif not merged.changes:
        facts.append(Fact("changes-nothing"))
    if merged.conflicts:
        facts.append(Fact("conflicts", values={"files": merged.conflicts}))
    if merged.dragged_in:
        facts.append(Fact("wrong-base", values={"commits": merged.dragged_in}))
    facts += analysis.facts
    return CandidateEvidence(
        label=merged.label,
        origin=merged.origin,
        facts=tuple(facts),
        counts=counts,
        shape=shape_of(merged),
        analysis=analysis,
        change=summary_of(contest, merged, analysis, counts.new_tests),
    )


def _procedures(plans: Sequence[Plan], sandbox: str, network: bool) -> Iterator[Procedure]:
    for plan in plans:
        if plan.context:
            suite, counts = plan.suite, plan.context.baseline.counts
            yield Procedure(
                project=suite.name,
                sandbox=sandbox,
                image=suite.image if sandbox == "container" else "",
                network=network or sandbox == "process",
                setup=suite.setup,
                test=suite.command,
                chosen=suite.chosen,
                base_passed=counts[Outcome.PASSED],
                base_failed=counts[Outcome.FAILED] + counts[Outcome.ERROR],
                base_skipped=counts[Outcome.SKIPPED],
                new_tests=sum(each.new_tests for each in plan.observations if isinstance(each, Counts)),
                varied_inputs=sum(each.varied_inputs for each in plan.observations if isinstance(each, Counts)),
            )


def _trials(observations: Sequence[Observation]) -> tuple[Trial, ...]:
    """The issue's examples are tried in every project. The row of one in which they can run is kept."""
    kept: dict[str, Trial] = {}
    for trial in (each for each in observations if isinstance(each, Trial)):
        if trial.id not in kept or all(each.lacks_name for each in kept[trial.id].behaviours.values()):
            kept[trial.id] = trial
    return tuple(kept.values())


def assemble(
    contest: Contest,
    plans: Sequence[Plan],
    analyses: Sequence[Analysis],
    sandbox: str,
    network: bool,
    known: Sequence[Fact] = (),
) -> Evidence:
    observations = [*known, *(each for plan in plans for each in plan.observations)]
    facts = [each for each in observations if isinstance(each, Fact) and not each.candidate]
    missing = contest.missing[:_MOST_MISSING]
    facts += [Fact("missing-content", path=each.path, values={"reason": each.reason}) for each in missing]
    if sandbox == "process":
        left_out = any(plan.context and not plan.context.wishes.made_up for plan in plans)
        facts.append(Fact("no-sandbox", values={"left_out": left_out}))
    evidence = Evidence(
        title=contest.title,
        subject=contest.subject,
        candidates=tuple(
            _candidate(contest, p, observations, analysis)
            for p, analysis in zip(contest.candidates, analyses, strict=True)
        ),
        trials=_trials(observations),
        facts=tuple(facts),
        procedures=tuple(_procedures(plans, sandbox, network)),
        answers=contest.answers,
        spare_tests=tuple(each for each in observations if isinstance(each, SpareTests)),
        has_issue=bool(contest.issue_text.strip() or contest.subject.issue),
        issue=visible(contest.issue_text),
    )
    return _masked(evidence, secret_values(change for each in contest.candidates for change in each.changes))


def _masked(evidence: Evidence, secrets: Collection[str]) -> Evidence:
    """Trials, patches and diffs quote the candidates' files."""
    if not secrets:
        return evidence
    escaped = sorted((msgspec.json.encode(secret).decode()[1:-1] for secret in secrets), reverse=True)

    def mask(value: T) -> T:
        return msgspec.json.decode(masked(msgspec.json.encode(value).decode(), escaped), type=type(value))

    return replace(
        evidence,
        candidates=tuple(replace(each, change=mask(each.change)) for each in evidence.candidates),
        trials=tuple(map(mask, evidence.trials)),
        spare_tests=tuple(map(mask, evidence.spare_tests)),
    )
