import re

import pytest
from hypothesis import assume, given, settings

from judge.prose import CODE_SPAN
from judge.report.verdicts import decide
from judge.settings.ranking import RankSettings
from judge.types.contest import Subject
from judge.types.verdict import DEFAULT_WEIGHTS, MatrixRow, Note
from tests.support.scorecards import card, contests, judged, sheet

GREEN = {"tests_passed": 40, "tests_total": 40}
MATRIX = (
    MatrixRow(test="test_units", author="#2", passed_by=("#1", "#2")),
    MatrixRow(test="test_negative", author="#1", passed_by=("#1",), failed_by=("#2",)),
    MatrixRow(test="test_private", author="#1", passed_by=("#1",), failed_by=("#2",), counted=False),
)
REWRITE = Note("changed-expectation", "It rewrites `test_zero`.", holds=True)


@pytest.mark.parametrize(
    ("cards", "expected"),
    [
        ([], "There is no candidate to judge."),
        (
            [card("#1", (5, 3, 5, 5, 4)), card("#2", (3, 4, 5, 5, 3))],
            "#1 scores 90.0, against 76.0 for #2. It leads on correctness (5.0 to 3.0) and security (4.0 to 3.0); "
            "#2 is better on complexity (4.0 to 3.0). Both pass `test_units`, unlike the base.",
        ),
        (
            [card("#1", (5, 1, 5, 5, 5), behaviour=("x", "y")), card("#2", behaviour=("x",))],
            "#1 passes `test_negative`, which fails on the base and on #2. #2 is better on complexity (5.0 to 1.0).",
        ),
        (
            [card("#1", behaviour=("x", "y")), card("#2", behaviour=("x",), demotion=1)],
            "#1 passes `test_negative`, which fails on the base and on #2.",
        ),
        (
            [card("#1", acceptance_passed=3), card("#2", acceptance_passed=1)],
            "#1 passes 3 acceptance tests, and #2 only 1.",
        ),
        (
            [card("#1"), card("#2", demotion=1, notes=(REWRITE,))],
            "#1 comes first because #2 is marked down: it rewrites `test_zero`.",
        ),
        (
            [card("#1", **GREEN), card("#2", standing="failing", summary="Breaks `test_zero`")],
            "Only #1 is eligible, and it breaks no test. #2 is failing: breaks `test_zero`.",
        ),
        (
            [card("#1", (5, 5, 4, 5, 5), **GREEN)],
            "#1 breaks no test and passes `test_negative` and `test_units`, which fail on the base. "
            "It scores 97.0, and is weakest on readability (4.0 of 5).",
        ),
        (
            [card("#1", standing="disqualified", summary="Skips `test_zero`."), card("#2", [None] * 5, "error")],
            "No candidate is eligible. #2 could not be judged. #1 is disqualified: skips `test_zero`.",
        ),
        (
            [card("#1", fingerprint="f"), card("#2", fingerprint="f")],
            "#1 and #2 tie: they make the same change, so #1 is as good as any.",
        ),
        (
            [card("#1"), card("#2")],
            "#1 and #2 tie, with the same score on every dimension. Naming #1 is an arbitrary choice.",
        ),
        (
            [card("#1", (5, 5, 4, 5, 5)), card("#2", (5, 5, 5, 4, 5), convergence=0.5)],
            "#1 and #2 tie at 97.0. #2 leads on readability (5.0 to 4.0); #1 is better on edge cases (5.0 to 4.0). "
            "#2 is named because it is the most like its rivals, which is only a hint.",
        ),
        (
            [card("#1", (4, 5, 5, 5, 5)), card("#2", cap=60)],
            "#1 scores 92.0, against 60.0 for #2, which is capped there. #2 is better on correctness (5.0 to 4.0). "
            "Both pass `test_units`, unlike the base.",
        ),
    ],
)
def test_the_justification_says_what_decided(cards, expected):
    assert decide(sheet(*cards, matrix=MATRIX), RankSettings()).justification == expected


@given(contests())
def test_a_problem_folder_has_no_base_and_no_merging(cards):
    verdict = decide(sheet(*cards, matrix=MATRIX, subject=Subject(kind="problem")), RankSettings())
    assert not re.search("base|merg", verdict.justification, re.IGNORECASE)


def test_a_label_stays_inside_a_code_span():
    verdict = judged(card("x` @all <b>\n", (5, 1, 5, 5, 5)), card("y", (1, 5, 5, 5, 5)))
    for text in (verdict.justification, verdict.explanation, verdict.agreement):
        assert "``x` @all <b>``" in text
        assert "@" not in CODE_SPAN.sub("", text)


def test_agreement_names_the_dissenters_and_the_nearest_weights():
    verdict = judged(card("#1", (5, 4, 4, 5, 5)), card("#2", (3, 5, 5, 5, 5)))
    assert verdict.agreement == (
        "6 of 9 methods put #1 first or joint first; `copeland`, `borda` and `elo` prefer #2. "
        "Lowering the weight of correctness from 40 to 17 would give #2 the best composite."
    )


@pytest.mark.parametrize(
    ("rival", "expected"),
    [
        (card("#2", (4, 5, 5, 5, 5), behaviour=("x",)), "No change of one weight would give another"),
        (card("#2"), "The tests decide, so no weights would change that."),
    ],
)
def test_agreement_says_when_weights_cannot_matter(rival, expected):
    assert expected in judged(card("#1", behaviour=("x",)), rival).agreement


@settings(max_examples=25)
@given(contests(("eligible",), min_size=3))
def test_the_change_of_weights_is_enough_and_a_smaller_one_is_not(cards):
    verdict = judged(*cards)
    change = re.search(r"weight of ([a-z ]+) from (\d+) to (\d+)", verdict.agreement)
    assume(change)
    dimension, old, new = change[1].replace(" ", "_"), int(change[2]), int(change[3])

    def still_first(dimension, weight):
        again = judged(*cards, weights=DEFAULT_WEIGHTS | {dimension: max(0, weight)})
        return verdict.recommended in (again.recommended, *again.tied)

    assert not still_first(dimension, new)
    less = abs(new - old) - 1
    assert all(still_first(name, weight + sign * less) for name, weight in DEFAULT_WEIGHTS.items() for sign in (1, -1))
