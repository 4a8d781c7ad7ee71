"""Scorecards for the tests of ranking and of the model."""

from hypothesis import strategies as st

from judge.report.verdicts import decide
from judge.settings.ranking import RankSettings
from judge.types.verdict import DIMENSIONS, Score, Scorecard, Scoresheet, Standing


def card(label, scores=(5, 5, 5, 5, 5), standing="eligible", **more):
    """`scores` are in the rubric's order: correctness, complexity, readability, edge cases, security."""
    dimensions = {
        name: score if isinstance(score, Score) else Score(None if score is None else float(score), "Measured.")
        for name, score in zip(DIMENSIONS, scores, strict=True)
    }
    return Scorecard(label=label, standing=Standing(standing), dimensions=dimensions, **more)


def sheet(*cards, **more):
    return Scoresheet(problem="Parse durations", cards=cards, **more)


def judged(*cards, overrides=(), review=None, **settings):
    return decide(sheet(*cards), RankSettings(**settings), overrides=overrides, review=review)


def ranks(verdict):
    return {row.label: row.rank for row in verdict.ranking}


def row(verdict, label):
    return next(row for row in verdict.ranking if row.label == label)


@st.composite
def contests(draw, standings=("eligible",) * 4 + ("failing", "error", "disqualified"), min_size=1):
    """Few distinct values, so that ties, cycles and subsets are common."""
    edge_cases = draw(st.booleans())
    cards = []
    for number in range(draw(st.integers(min_size, 6))):
        standing = draw(st.sampled_from(standings))
        scores = draw(st.lists(st.sampled_from([0, 2.5, 4, 4.1, 5]), min_size=5, max_size=5))
        scores[3] = scores[3] if edge_cases else None
        evidence = {
            "behaviour": tuple(draw(st.sampled_from(["", "", "a", "b", "ab"]))),
            "acceptance_passed": draw(st.sampled_from([0, 0, 0, 0, 1])),
            "demotion": draw(st.sampled_from([0, 0, 0, 0, 1])),
            "cap": draw(st.sampled_from([None, None, None, 60.0])),
            "convergence": draw(st.sampled_from([0, 0.3, 0.9])),
            "lines_changed": draw(st.sampled_from([4, 5, 40])),
            "fingerprint": f"change {number}",
        }
        cards.append(card(f"#{number + 1}", [None] * 5 if standing == "error" else scores, standing, **evidence))
    return cards
