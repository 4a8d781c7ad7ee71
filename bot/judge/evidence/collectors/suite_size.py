"""Under `suite: affected`, how many of the base's tests ran on a candidate, and why all of them if so."""

from collections.abc import Iterator

from judge.evidence.affected import affected_part
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.context import Context, each_candidate
from judge.types.facts import Fact


@each_candidate
def suite_size(context: Context, candidate: CandidateFiles) -> Iterator[Fact]:
    part, total = affected_part(context, candidate), len(context.baseline.run.by_id)
    values = {"ran": total - len(part.left_out), "total": total, "project": context.runs.suite.name}
    if part.doubt:
        yield Fact("ran-in-full", path=part.doubt.path, values={**values, "why": part.doubt.why})
    elif part.run:
        assumed = sum(case.id in context.baseline.passing for case in part.left_out)
        yield Fact("ran-affected", values={**values, "assumed_to_pass": assumed})
