"""Properties of scoring, on generated evidence."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from judge.model.analysis import Analysis, Branching
from judge.model.contest import Origin, Subject
from judge.model.evidence import Candidate, Conduct, Evidence, Probe, Shape
from judge.ranking import decide
from judge.scoring.field import Field
from judge.scoring.sheet import score
from judge.settings.ranking import RankSettings

READ = dict.fromkeys(("complexity", "readability", "security"), ("a.py",))


def candidate(label, words, branches=0):
    branching = (Branching(path="a.py", line=1, function="f", before=1, after=1 + branches),)
    return Candidate(
        label=label,
        origin=Origin(),
        conduct=Conduct(tests_passed=9, tests_total=9),
        shape=Shape(fingerprint="".join(sorted(words)), words=frozenset(words), paths=("a.py",)),
        analysis=Analysis(analysed=READ, branching=branching, source_lines=5),
    )


def probe(id, author, passers, labels):
    passes = {label: label == author or label in passers for label in labels}
    return Probe(id=id, name=f"test_{id}", author=author, on_base="fails", passes=passes)


@st.composite
def contests(draw):
    labels = list("abcde"[: draw(st.integers(2, 5))])
    words = st.sets(st.sampled_from("uvwxyz"), min_size=1)
    candidates = tuple(candidate(label, draw(words), draw(st.integers(0, 12))) for label in labels)
    some = st.sampled_from(labels)
    probes = tuple(probe(str(n), draw(some), draw(st.sets(some)), labels) for n in range(draw(st.integers(0, 4))))
    return Evidence(title="", subject=Subject(), candidates=candidates, probes=probes)


def outcomes(evidence, minimum=70):
    verdict = decide(score(evidence), RankSettings(min_score=minimum))
    return {row.label: (row.rank, row.composite, row.gate) for row in verdict.ranking}


@given(contests(), st.permutations("abcde"))
def test_labels_authors_and_order_change_nothing(evidence, shuffled):
    new = dict(zip("abcde", shuffled, strict=True))
    candidates = tuple(replace(c, label=new[c.label], origin=Origin(author=c.label)) for c in evidence.candidates)
    probes = tuple(
        replace(p, author=new[p.author], passes={new[label]: v for label, v in p.passes.items()})
        for p in evidence.probes
    )
    renamed = replace(evidence, candidates=candidates[::-1], probes=probes[::-1])
    assert outcomes(renamed) == {new[label]: outcome for label, outcome in outcomes(evidence).items()}


@given(contests())
def test_a_copy_of_a_patch_is_no_second_opinion(evidence):
    copy = replace(evidence.candidates[0], label="copy")
    probes = tuple(replace(p, passes=p.passes | {"copy": p.passes["a"]}) for p in evidence.probes)
    more = outcomes(replace(evidence, candidates=(*evidence.candidates, copy), probes=probes))
    assert all(more[label][1:] == outcome[1:] for label, outcome in outcomes(evidence).items())


@given(contests())
def test_two_hundred_tests_weigh_as_much_as_one(evidence):
    flood = tuple(replace(p, id=f"{p.id}.{n}") for p in evidence.probes[:1] for n in range(200))
    assert outcomes(replace(evidence, probes=evidence.probes + flood)) == outcomes(evidence)


@given(st.integers(0, 12), st.integers(1, 5), st.integers(50, 100))
def test_no_single_rival_can_shut_a_gate(branches, tests, minimum):
    victim, rival = candidate("victim", "uv", branches), candidate("rival", "xy")
    alone = Evidence(title="", subject=Subject(), candidates=(victim,))
    probes = tuple(probe(str(n), "rival", (), ("victim", "rival")) for n in range(tests))
    opposed = replace(alone, candidates=(victim, rival), probes=probes)
    assert outcomes(opposed, minimum)["victim"][2] >= outcomes(alone, minimum)["victim"][2]


def test_the_change_that_most_rivals_resemble_is_the_most_central():
    candidates = (candidate("left", "uv"), candidate("middle", "vw"), candidate("right", "wx"), candidate("far", "z"))
    convergence = Field(Evidence(title="", subject=Subject(), candidates=candidates)).convergence
    assert convergence["middle"] > convergence["left"] == convergence["right"] > convergence["far"]
