from judge.ranking.saved import settings_of
from judge.report.verdicts import rerank
from judge.types.verdict import Override, Standing
from tests.support.scorecards import card, judged, row

SECURITY = Override(label="#12", by="ann", dimension="security", score=5, reason="False alarm")


def test_an_override_replaces_the_score_and_shows_who_why_and_the_original():
    verdict = judged(card("#12", (5, 5, 5, 5, 1)), card("#13", (5, 5, 4, 5, 5)), overrides=[SECURITY])
    assert (verdict.recommended, verdict.overrides[0].original) == ("#12", 1)
    rationale = row(verdict, "#12").dimensions["security"].rationale
    assert rationale == "Set by `ann`: `False alarm`. It was 1.0: Measured."


def test_a_second_override_keeps_the_measured_value_as_the_original():
    first = judged(card("#12", (5, 5, 5, 5, 1)), overrides=[SECURITY])
    later = Override(label="#12", by="bo", reason="partly", dimension="security", score=3)
    second = rerank(first, settings_of(first), overrides=[later])
    assert [(entry.by, entry.score, entry.original) for entry in second.overrides] == [("bo", 3, 1)]
    assert second.ranking[0].dimensions["security"].rationale == "Set by `bo`: `partly`. It was 1.0: Measured."


def test_an_override_never_changes_a_standing():
    verdict = judged(card("#12", standing="failing"), overrides=[SECURITY], min_score=0)
    assert (verdict.recommended, verdict.ranking[0].standing, verdict.ranking[0].gate) == (
        None,
        Standing.FAILING,
        False,
    )
