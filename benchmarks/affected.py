"""Seeds breaks in a Python project, and looks for a test that the whole suite loses and `suite: affected` does not."""

import argparse
import ast
import random
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from judge.app.branches import open_base
from judge.app.session import open_session
from judge.evidence.affected import affected_part
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.context import Context
from judge.evidence.own_tests import own_run
from judge.evidence.runs import NotYet, Runs, again
from judge.languages import role_of
from judge.languages.python.probes import functions, has_docstring
from judge.sources.branches import local_candidates
from judge.sources.contest import build_contest
from judge.types.contest import FileChange, MergedCandidate, Role, Subject
from judge.types.runs import written


def ways_to_break(function: ast.FunctionDef) -> Iterator[tuple[ast.expr, str]]:
    for node in (node for statement in function.body[has_docstring(function.body) :] for node in ast.walk(statement)):
        if isinstance(node, ast.If | ast.IfExp):
            yield node.test, f"(not ({ast.unparse(node.test)}))"
        elif isinstance(node, ast.Return | ast.Assign) and node.value and ast.unparse(node.value) != "None":
            yield node.value, " None"


def seeded(base, folder: str, count: int, seed: int) -> Iterator[MergedCandidate]:
    """Each negates one condition, or drops one value, in a function picked at random."""
    chance = random.Random(seed)
    paths = sorted(p for p in base.paths if p.startswith(folder) and p.endswith(".py") and role_of(p) is Role.SOURCE)
    found = [(path, list(ways_to_break(each))) for path in paths for each in functions(ast.parse(base.read(path).text))]
    breaks = [
        (chance.random() + turn, path, way)
        for path, ways in found
        for turn, way in enumerate(chance.sample(ways, len(ways)))
    ]
    for _, path, (node, text) in sorted(breaks, key=lambda each: each[0])[:count]:
        blob = base.read(path)
        lines = blob.content.splitlines(keepends=True)
        head = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
        tail = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
        after = replace(written(head.decode() + text + tail.decode()), mode=blob.mode)
        yield MergedCandidate(label=f"{path}:{node.lineno}", changes=(FileChange(path, blob, after),))


def answer(pipeline, context, question):
    """Asks until every run that the answer needs has been made."""
    while True:
        runs = Runs(context.runs.suite, pipeline.runs, ())
        try:
            return question(Context(context.contest, context.base, context.baseline, runs, (), (), scope=context.scope))
        except NotYet:
            pipeline.runs |= pipeline.execute(list(runs.wanted.values()))


def examine(pipeline, context, merged: MergedCandidate) -> Counter:
    candidate, baseline = CandidateFiles(merged, context.runs.suite, context.base), context.baseline
    part = answer(pipeline, context, lambda now: affected_part(now, candidate))
    if part.doubt:
        print(f"{merged.label}: ran in full ({part.doubt.why}) {part.doubt.path}", flush=True)
        return Counter([f"ran in full ({part.doubt.why})"])
    if part.run.limit:
        return Counter(["hung in the selection"])
    spec = own_run(context.runs, candidate)
    whole = answer(pipeline, context, lambda now: now.runs.need(spec))
    lost = baseline.lost(baseline.passing.values(), whole)
    if missed := set(lost) - set(baseline.lost(lost, part.run)):
        missed = baseline.lost(missed, answer(pipeline, context, lambda now: now.runs.need(again(spec))))
    if missed:
        print(f"{merged.label}: missed {len(missed)} of {len(lost)}, such as {min(case.id for case in missed)}")
    return Counter(
        {
            "selected": 1,
            "selected, and broke a test": int(bool(lost)),
            "selected, and missed a test": int(bool(missed)),
            "broken tests": len(lost),
            "missed tests": len(missed),
            "tests run in selections": len(baseline.run.by_id) - len(part.left_out),
            "tests in as many whole suites": len(baseline.run.by_id),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("branches", nargs="*", help="examine these in place of seeded breaks")
    parser.add_argument("--base", default="HEAD")
    parser.add_argument("--test", required=True, help="the test command, for the programs on PATH")
    parser.add_argument("--source", default="", help="the folder to seed breaks in")
    parser.add_argument("--breaks", type=int, default=67)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", default="60", help="a break may make a test hang")
    parser.add_argument("--cache-dir", default="")
    arguments = parser.parse_args()
    flags = {
        "test": arguments.test,
        "suite": "affected",
        "timeout": arguments.timeout,
        "cache-dir": arguments.cache_dir,
    }
    with open_base(arguments.clone.resolve(), arguments.base, flags) as base:
        repository, settings, subject = base.repository, base.settings, Subject(base_commit=base.commit)
        named = local_candidates(repository, arguments.clone, arguments.branches) if arguments.branches else ()
        real = build_contest(repository, title="", issue_text="", subject=subject, candidates=named, settings=settings)
        contest = replace(real, candidates=())  # so that gathering runs the base alone
        options = {"trusted": True, "prefer_container": False, "progress": lambda _: None}
        with open_session(contest, repository, settings, **options) as session:
            context = session.pipeline.gather()[0].context
            if context.baseline.problem:
                raise SystemExit(context.baseline.run.log)
            totals = Counter({"tests that pass on the base": len(context.baseline.passing)})
            with suppress(KeyboardInterrupt):  # what is counted so far still holds
                for merged in real.candidates or seeded(
                    context.base, arguments.source, arguments.breaks, arguments.seed
                ):
                    totals.update({"changes": 1, **examine(session.pipeline, context, merged)})
    print(*(f"{number:>8,}  {name}" for name, number in sorted(totals.items())), sep="\n")


if __name__ == "__main__":
    main()
