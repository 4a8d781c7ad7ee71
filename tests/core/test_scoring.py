"""Properties of scoring, on generated evidence."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.report.scorecards import scoresheet
from judge.report.verdicts import decide
from judge.scoring.results import Results
from judge.settings.ranking import RankSettings
from judge.types.analysis import Analysis, Branching, Finding
from judge.types.contest import Answer, Origin, Subject
from judge.types.differences import Behaviour, Difference
from judge.types.evidence import CandidateEvidence, Counts, Evidence, Shape, SharedTest
from judge.types.facts import Fact
from judge.types.runs import Case, Outcome

READ = dict.fromkeys(("complexity", "readability", "security"), ("a.py",))


def candidate(label, words, branches=0):
    branching = (Branching(path="a.py", line=1, function="f", before=1, after=1 + branches),)
    return CandidateEvidence(
        label=label,
        origin=Origin(),
        counts=Counts(tests_passed=9, tests_total=9),
        shape=Shape(fingerprint="".join(sorted(words)), words=frozenset(words), paths=("a.py",)),
        analysis=Analysis(analysed=READ, branching=branching, source_lines=5),
    )


def shared(id, author, passers, labels):
    passes = {label: label == author or label in passers for label in labels}
    return SharedTest(id=id, name=f"test_{id}", author=author, on_base="fails", passes=passes)


@st.composite
def contests(draw):
    labels = list("abcde"[: draw(st.integers(2, 5))])
    words = st.sets(st.sampled_from("uvwxyz"), min_size=1)
    candidates = tuple(candidate(label, draw(words), draw(st.integers(0, 12))) for label in labels)
    some = st.sampled_from(labels)
    tests = tuple(shared(str(n), draw(some), draw(st.sets(some)), labels) for n in range(draw(st.integers(0, 4))))
    return Evidence(title="", subject=Subject(), candidates=candidates, tests=tests)


def outcomes(evidence, minimum=70):
    verdict = decide(scoresheet(evidence), RankSettings(min_score=minimum))
    return {row.label: (row.rank, row.composite, row.gate) for row in verdict.ranking}


@given(contests(), st.permutations("abcde"))
def test_labels_authors_and_order_change_nothing(evidence, shuffled):
    new = dict(zip("abcde", shuffled, strict=True))
    candidates = tuple(replace(c, label=new[c.label], origin=Origin(author=c.label)) for c in evidence.candidates)
    tests = tuple(
        replace(p, author=new[p.author], passes={new[label]: v for label, v in p.passes.items()})
        for p in evidence.tests
    )
    renamed = replace(evidence, candidates=candidates[::-1], tests=tests[::-1])
    assert outcomes(renamed) == {new[label]: outcome for label, outcome in outcomes(evidence).items()}


@given(contests())
def test_a_copy_of_a_patch_is_no_second_opinion(evidence):
    copy = replace(evidence.candidates[0], label="copy")
    tests = tuple(replace(p, passes=p.passes | {"copy": p.passes["a"]}) for p in evidence.tests)
    more = outcomes(replace(evidence, candidates=(*evidence.candidates, copy), tests=tests))
    assert all(more[label][1:] == outcome[1:] for label, outcome in outcomes(evidence).items())


@given(contests())
def test_two_hundred_tests_weigh_as_much_as_one(evidence):
    flood = tuple(replace(p, id=f"{p.id}.{n}") for p in evidence.tests[:1] for n in range(200))
    assert outcomes(replace(evidence, tests=evidence.tests + flood)) == outcomes(evidence)


@given(st.integers(0, 12), st.integers(1, 5), st.integers(50, 100))
def test_no_single_rival_can_shut_a_gate(branches, many, minimum):
    victim, rival = candidate("victim", "uv", branches), candidate("rival", "xy")
    alone = Evidence(title="", subject=Subject(), candidates=(victim,))
    tests = tuple(shared(str(n), "rival", (), ("victim", "rival")) for n in range(many))
    opposed = replace(alone, candidates=(victim, rival), tests=tests)
    assert outcomes(opposed, minimum)["victim"][2] >= outcomes(alone, minimum)["victim"][2]


def test_the_change_that_most_rivals_resemble_is_the_most_central():
    candidates = (candidate("left", "uv"), candidate("middle", "vw"), candidate("right", "wx"), candidate("far", "z"))
    convergence = Results(Evidence(title="", subject=Subject(), candidates=candidates)).convergence
    assert convergence["middle"] > convergence["left"] == convergence["right"] > convergence["far"]


def breaking(label, words, message):
    broken = Fact("breaks-test", (Case("suite", "test_old", Outcome.FAILED, message),))
    return replace(candidate(label, words), facts=(broken,))


@pytest.mark.parametrize(
    ("messages", "outdated"),
    [
        (["AssertionError: 2"] * 2, True),
        (["AssertionError: 2", "AssertionError: 3"], False),
        (["KeyError: 2"] * 2, False),
    ],
)
def test_an_old_test_is_outdated_only_if_most_rivals_agree_on_a_new_value(messages, outdated):
    candidates = (candidate("keeps", "uv"), breaking("one", "vw", messages[0]), breaking("other", "vx", messages[1]))
    verdict = decide(scoresheet(Evidence(title="", subject=Subject(), candidates=candidates)), RankSettings())
    assert (verdict.best != "keeps", verdict.recommended is None) == (outdated, outdated)


def test_an_example_excuses_no_unrelated_regression():
    example = SharedTest(
        id="e", name="f(3)", kind="example", on_base="fails", passes={"keeps": False, "breaks": True}, exact=True
    )
    candidates = (candidate("keeps", "uv"), breaking("breaks", "vw", "AssertionError"))
    sheet = scoresheet(Evidence(title="", subject=Subject(), candidates=candidates, tests=(example,)))
    assert "keeps-outdated-test" not in {fact.id for fact in sheet.cards[0].facts}


def test_a_candidate_with_no_result_for_an_answered_input_waits():
    behaviours = {"seen": Behaviour(id="bcd", kind="value", text="1")}
    evidence = Evidence(
        title="",
        subject=Subject(),
        candidates=(candidate("seen", "uv"), candidate("hangs", "vw")),
        differences=(Difference(id="q", source="varied", input="f(0)", behaviours=behaviours),),
        answers=(Answer("q", "bcd"),),
    )
    assert [(label, gate) for label, (_, _, gate) in outcomes(evidence).items()] == [("seen", True), ("hangs", False)]


def test_a_high_security_finding_waits_for_approval():
    risk = Finding(dimension="security", rule="B307", path="a.py", line=1, message="Runs text.", severity="high")
    risky = candidate("risky", "uv")
    risky = replace(risky, analysis=replace(risky.analysis, findings=(risk,)))
    for approver, passes in (("", False), ("maintainer", True)):
        own = replace(risky, origin=Origin(approved_by=approver))
        assert outcomes(Evidence(title="", subject=Subject(), candidates=(own,)))["risky"][2] is passes


def test_two_rivals_copies_of_one_test_are_one_test():
    tests = tuple(shared("same", author, "ab", "ab") for author in "ab")
    candidates = (candidate("a", "uv"), candidate("b", "vw"))
    assert len(scoresheet(Evidence(title="", subject=Subject(), candidates=candidates, tests=tests)).matrix) == 1


@pytest.mark.parametrize(("error", "questions"), [("AttributeError: no attribute 'new'", 0), ("KeyError: 0", 1)])
def test_a_varied_input_that_needs_one_rivals_names_is_not_asked_about(error, questions):
    behaviours = {
        "a": Behaviour(id="x", kind="value", text="1"),
        "b": Behaviour(id="y", kind="raises", text=error, deliberate=True),
    }
    difference = Difference(id="q", source="varied", input="f(0).new", behaviours=behaviours)
    candidates = (candidate("a", "uv"), candidate("b", "vw"))
    sheet = scoresheet(Evidence(title="", subject=Subject(), candidates=candidates, differences=(difference,)))
    assert len(sheet.questions) == questions
