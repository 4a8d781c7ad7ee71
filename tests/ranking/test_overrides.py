import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.errors import InputError
from judge.ranking.overrides import USAGE, Command, parse_command
from judge.ranking.saved import settings_of
from judge.report.verdicts import rerank
from judge.types.verdict import Override, Standing
from tests.support.scorecards import card, judged, row

SECURITY = Command(kind="override", label="#12", dimension="security", score=5, reason="False alarm")


@pytest.mark.parametrize(
    ("body", "command"),
    [
        ("/judge", Command(kind="run")),
        ("\ufeff\r\n  /JUDGE \r\nThanks!", Command(kind="run")),
        ("/judge Reset", Command(kind="reset")),
        ("/judge override #12 security 5 False alarm", SECURITY),
        ("/Judge\u00a0OVERRIDE  12\tSecurity 5.0:  False   alarm\r\n\r\n> an older comment", SECURITY),
        ("/judge override # 12 `security` 5\r\nFalse alarm", SECURITY),
        ("/judge accept `demo/Fix` a known flake", Command(kind="accept", label="demo/Fix", reason="a known flake")),
        (
            "/judge override #1 Edge cases 2.5 thin",
            Command(kind="override", label="#1", dimension="edge_cases", score=2.5, reason="thin"),
        ),
    ],
)
def test_commands_as_people_type_them(body, command):
    assert parse_command(body) == command


@pytest.mark.parametrize(
    "body",
    [
        "",
        "/judgement day",
        "> /judge accept #1 fine",
        "```\n/judge accept #1 fine\n```",
        "`/judge`",
        "    /judge accept #1 fine",
        "\t/judge reset",
        "<!--\n/judge accept #1 fine\n-->",
        "> Somebody wrote\n/judge accept #1 fine",
        "You could try /judge reset",
    ],
)
def test_quoted_fenced_and_hidden_text_is_no_command(body):
    assert parse_command(body) is None


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("/judge overide #1 security 5 x", "Did you mean `override`?"),
        ("/judge override #1 securty 5 x", "Did you mean `security`?"),
        ("/judge override #1 security 6 x", "`6` is not a number from 0 to 5."),
        ("/judge override #1 security nan x", "`nan` is not a number"),
        ("/judge override #1 security", "Give a dimension and a score"),
        ("/judge override #1 security 5", "Give a reason"),
        ("/judge accept", "Name the candidate."),
        ("/judge accept #1", "Give a reason"),
        ("/judge reset #1", "takes nothing after it"),
    ],
)
def test_a_mistyped_command_gets_the_cause_and_the_usage(body, cause):
    with pytest.raises(InputError) as error:
        parse_command(body)
    assert cause in str(error.value)
    assert str(error.value).endswith(USAGE)


@given(st.lists(st.sampled_from(["override", "accept", "#", "#1", "edge", "cases", "5", "\n"]) | st.text(max_size=4)))
def test_any_comment_gives_a_command_or_a_usage_error(words):
    with contextlib.suppress(InputError):
        command = parse_command(" ".join(["/judge", *words]))
        assert command.kind == "run" or command.reason


def test_an_override_replaces_the_score_and_shows_who_why_and_the_original():
    verdict = judged(card("#12", (5, 5, 5, 5, 1)), card("#13", (5, 5, 4, 5, 5)), overrides=[SECURITY.override("ann")])
    assert (verdict.recommended, verdict.overrides[0].original) == ("#12", 1)
    rationale = row(verdict, "#12").dimensions["security"].rationale
    assert rationale == "Set by `ann`: `False alarm`. It was 1.0: Measured."


def test_a_second_override_keeps_the_measured_value_as_the_original():
    first = judged(card("#12", (5, 5, 5, 5, 1)), overrides=[SECURITY.override("ann")])
    later = Override(label="#12", by="bo", reason="partly", dimension="security", score=3)
    second = rerank(first, settings_of(first), overrides=[later])
    assert [(entry.by, entry.score, entry.original) for entry in second.overrides] == [("bo", 3, 1)]
    assert second.ranking[0].dimensions["security"].rationale == "Set by `bo`: `partly`. It was 1.0: Measured."


def test_an_override_never_changes_a_standing():
    verdict = judged(card("#12", standing="failing"), overrides=[SECURITY.override("ann")], min_score=0)
    assert (verdict.recommended, verdict.ranking[0].standing, verdict.ranking[0].gate) == (
        None,
        Standing.FAILING,
        False,
    )
