"""Small tables of trials written by hand, and the verdicts that they give."""

from dataclasses import replace

from judge.answers import AS_WRITTEN
from judge.report.scorecards import scoresheet
from judge.report.verdicts import decide
from judge.settings.ranking import RankSettings
from judge.types.analysis import Analysis, Branching
from judge.types.contest import Origin, Subject
from judge.types.evidence import CandidateEvidence, Counts, Evidence, Shape
from judge.types.trials import Behaviour, Trial

READ = dict.fromkeys(("complexity", "readability", "security"), ("a.py",))
PASSES = Behaviour(id=AS_WRITTEN, kind="passes", as_wanted=True)


def candidate(label, words=None, *facts, branches=0, **origin):
    """`words` are what its diff changes. By default it shares none with any other label."""
    words = [label] if words is None else words
    branching = (Branching(path="a.py", line=1, function="f", before=1, after=1 + branches),)
    return CandidateEvidence(
        label=label,
        origin=Origin(**origin),
        facts=facts,
        counts=Counts(tests_passed=9, tests_total=9),
        shape=Shape(fingerprint="".join(sorted(words)), words=frozenset(words), paths=("a.py",)),
        analysis=Analysis(analysed=READ, branching=branching, source_lines=5),
    )


def raises(error, **more):
    return Behaviour(id=error, kind="raises", text=f"{error}: oh", **{"place": "a.py:2", **more})


def row(source, input, base, outcomes, wanted="", **more):
    """An outcome is a value's text, or a behaviour."""

    def behaviour(given):
        if wanted and given == wanted and source in ("test", "base-test"):
            return PASSES
        seen = Behaviour(id=f"={given}", kind="value", text=given) if isinstance(given, str) else given
        return replace(seen, as_wanted=given == wanted) if wanted else seen

    behaviours = {label: behaviour(each) for label, each in outcomes.items()}
    fields = {"id": input, "calls": frozenset([input.partition("(")[0]]), **more}
    return Trial(source=source, input=input, wanted=wanted, base=behaviour(base), behaviours=behaviours, **fields)


def written(author, input, passers, failers=(), **more):
    """A test by `author` that the base fails."""
    outcomes = dict.fromkeys(failers, "wrong") | dict.fromkeys([author, *passers], "right")
    return row("test", input, "wrong", outcomes, "right", authors=(author,), name=f"test_{len(input)}", **more)


def varied(input, base, outcomes, **more):
    return row("varied", input, base, outcomes, **{"varied_from": "base-test", **more})


def evidence(candidates, *trials, **more):
    candidates = tuple(candidate(each) if isinstance(each, str) else each for each in candidates)
    return Evidence(title="", subject=Subject(), candidates=candidates, trials=trials, has_issue=True, **more)


def verdict_of(evidence, review=None, **settings):
    return decide(scoresheet(evidence), RankSettings(**{"min_score": 70, **settings}), review=review)


def rows(verdict):
    return {each.label: each for each in verdict.ranking}


def ids(row):
    return {fact.id for fact in row.facts}
