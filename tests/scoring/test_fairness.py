"""Properties of scoring, on generated tables."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from judge.types.contest import Origin
from judge.types.verdict import ModelReview
from tests.support.tables import candidate, evidence, raises, row, verdict_of, written

OUTCOMES = st.sampled_from(["1", "2", raises("KeyError")])


@st.composite
def contests(draw):
    labels = list("abcde"[: draw(st.integers(2, 5))])
    words = st.sets(st.sampled_from("uvwxyz"), min_size=1)
    candidates = [candidate(label, draw(words), branches=draw(st.integers(0, 12))) for label in labels]
    some = st.sampled_from(labels)
    tests = [written(draw(some), f"f({n})", draw(st.sets(some)), labels) for n in range(draw(st.integers(0, 4)))]
    return evidence(candidates, *tests)


def outcomes(table, minimum=70, **settings):
    verdict = verdict_of(table, min_score=minimum, **settings)
    return {each.label: (each.rank, each.composite, each.gate) for each in verdict.ranking}


@given(contests(), st.permutations("abcde"))
def test_labels_authors_and_order_change_nothing(table, shuffled):
    new = dict(zip("abcde", shuffled, strict=True))
    candidates = tuple(replace(c, label=new[c.label], origin=Origin(author=c.label)) for c in table.candidates)
    trials = tuple(
        replace(t, authors=(new[t.authors[0]],), behaviours={new[label]: v for label, v in t.behaviours.items()})
        for t in table.trials
    )
    renamed = replace(table, candidates=candidates[::-1], trials=trials[::-1])
    assert outcomes(renamed) == {new[label]: outcome for label, outcome in outcomes(table).items()}


@given(contests())
def test_a_copy_of_a_patch_is_no_second_opinion(table):
    copy = replace(table.candidates[0], label="copy")
    trials = tuple(replace(t, behaviours=t.behaviours | {"copy": t.behaviours["a"]}) for t in table.trials)
    more = outcomes(replace(table, candidates=(*table.candidates, copy), trials=trials))
    assert all(more[label][1:] == outcome[1:] for label, outcome in outcomes(table).items())


@given(contests())
def test_two_hundred_tests_weigh_as_much_as_one(table):
    flood = tuple(replace(t, id=f"{t.id}.{n}") for t in table.trials[:1] for n in range(200))
    assert outcomes(replace(table, trials=table.trials + flood)) == outcomes(table)


@given(st.integers(0, 12), st.integers(1, 5), st.integers(50, 100), st.booleans())
def test_no_single_rival_can_shut_a_gate(branches, many, minimum, is_proven):
    victim = candidate("victim", branches=branches)
    proof = [written("victim", "g()", ["rival"])] if is_proven else []
    tests = [written("rival", f"f({n})", (), ["victim"]) for n in range(many)]
    alone, opposed = evidence([victim], *proof), evidence([victim, "rival"], *proof, *tests)
    assert outcomes(opposed, minimum)["victim"][2] >= outcomes(alone, minimum)["victim"][2]


@given(contests())
def test_each_candidate_is_in_one_group_and_the_best_leads_the_first(table):
    verdict = verdict_of(table)
    assert sorted(label for group in verdict.groups for label in group.candidates) == [
        c.label for c in table.candidates
    ]
    assert verdict.groups[0].lead == verdict.best


@given(contests(), st.data(), st.booleans())
def test_a_models_inputs_change_no_score_and_no_gate(table, data, only_the_winner):
    results = st.fixed_dictionaries({each.label: OUTCOMES for each in table.candidates})
    supplied = tuple(row("model", f"m({n})", "1", data.draw(results)) for n in range(3))
    aided = replace(table, trials=table.trials + supplied)
    after = outcomes(aided, require_recommended=only_the_winner, review=ModelReview(model="any"))
    before = outcomes(table, require_recommended=only_the_winner)
    assert {label: each[1:] for label, each in after.items()} == {label: each[1:] for label, each in before.items()}
