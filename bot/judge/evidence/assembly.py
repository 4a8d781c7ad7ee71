"""Each suite's findings and the static analysis become the contest's evidence."""

from collections.abc import Mapping, Sequence

from judge.evidence.convergence import shape_of
from judge.evidence.outcomes import NOT_GATHERED, combined
from judge.evidence.planner import Findings
from judge.model.analysis import Analysis
from judge.model.contest import Contest, Patch
from judge.model.evidence import Candidate, Conduct, Evidence
from judge.model.runs import Outcome, Suite
from judge.model.verdict import Procedure
from judge.prose import code


def _conduct(patch: Patch, findings: Sequence[Findings]) -> Conduct:
    if patch.problem:
        return Conduct(errors=(patch.problem,))
    empty = Conduct(failures=() if patch.changes else ("Changes nothing",))
    return combined([empty, *(each.conduct.get(patch.label, NOT_GATHERED) for each in findings)])


def _procedure(suite: Suite, findings: Findings, sandbox: str, network: bool) -> Procedure:
    counts = findings.baseline.counts if findings.baseline else dict.fromkeys(Outcome, 0)
    return Procedure(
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
        problem=findings.baseline.problem if findings.baseline else "",
        new_tests=sum(conduct.new_tests for conduct in findings.conduct.values()),
    )


def assemble(
    contest: Contest, findings: Mapping[Suite, Findings], analyses: Sequence[Analysis], sandbox: str, network: bool
) -> Evidence:
    warnings = [
        f"The test command{suite.name and ' of '}{suite.name and code(suite.name)} wrote no report on the base, so "
        "only its exit code counts. Have it write JUnit XML to `$JUNIT_XML` for results by test."
        for suite, each in findings.items()
        if each.by_exit_code
    ]
    for suite, each in findings.items():
        if each.baseline and not each.baseline.problem:
            warnings += each.baseline.warnings
            if suite.spare_setup and each.baseline.lacks_packages:
                warnings.append("No set-up ran, since `test` was given. If the tests need one, give it as `setup`.")
    warnings += [f"The tests ran without {code(each.path)}: {each.reason}." for each in contest.missing[:5]]
    if sandbox == "process":
        warnings.append("The candidates ran as plain processes, with no isolation. Install bubblewrap or Docker.")
    return Evidence(
        title=contest.title,
        subject=contest.subject,
        candidates=tuple(
            Candidate(
                label=patch.label,
                origin=patch.origin,
                conduct=_conduct(patch, list(findings.values())),
                shape=shape_of(patch),
                analysis=analysis,
            )
            for patch, analysis in zip(contest.patches, analyses, strict=True)
        ),
        probes=tuple(probe for each in findings.values() for probe in each.probes),
        procedures=tuple(_procedure(s, each, sandbox, network) for s, each in findings.items() if each.baseline),
        warnings=tuple(warnings),
    )
