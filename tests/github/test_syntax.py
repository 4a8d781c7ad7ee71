import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.errors import InputError
from judge.github.syntax import USAGE, Command, parse_command
from judge.types.contest import Snippet
from judge.types.verdict import Override


def ruled(kind, **fields):
    return Command(kind=kind, ruling=Override(by="", **fields))


SECURITY = ruled("override", label="#12", dimension="security", score=5, reason="False alarm")


@pytest.mark.parametrize(
    ("body", "command"),
    [
        ("/judge", Command(kind="run")),
        ("\ufeff\r\n  /JUDGE \r\nThanks!", Command(kind="run")),
        ("/judge Reset", Command(kind="reset")),
        ("/judge override #12 security 5 False alarm", SECURITY),
        ("/Judge\u00a0OVERRIDE  12\tSecurity 5.0:  False   alarm\r\n\r\n> an older comment", SECURITY),
        ("/judge override # 12 `security` 5\r\nFalse alarm", SECURITY),
        ("/judge accept `demo/Fix` a known flake", ruled("accept", label="demo/Fix", reason="a known flake")),
        (
            "/judge override #1 Edge cases 2.5 thin",
            ruled("override", label="#1", dimension="edge_cases", score=2.5, reason="thin"),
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
        ("/judge try clamp(1)", "in a fenced block"),
        ("/judge try\n> ```\n> theirs()\n> ```", "in a fenced block"),
        ("/judge try\n<!--\n```\nhidden()\n```\n-->", "in a fenced block"),
        ("/judge try\n```\n\n```", "in a fenced block"),
        ("/judge try\n```sh\nls\n```", "not `sh`"),
        pytest.param(f"/judge try\n```\n{'é' * 2000}\n```", "the limit is 4,000", id="too long"),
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
        assert command.kind == "run" or command.ruling.reason


@pytest.mark.parametrize(
    ("body", "snippets"),
    [
        ("/judge try\r\n```Python\r\nif x:\r\n    f()\r\n```\r\nThanks", [("if x:\n    f()\n", "python")]),
        ("/judge TRY: ```js\nf(`a`)\n```", [("f(`a`)\n", "javascript")]),
        ("/judge try these on `main`\n```\nf(1)\n```\nand\n~~~ts\nf(2)", [("f(1)\n", ""), ("f(2)", "javascript")]),
        ("/judge try `f(1)` and `f(2)`\n`not this`", [("f(1)", ""), ("f(2)", "")]),
    ],
)
def test_code_to_try_as_people_write_it(body, snippets):
    assert parse_command(body).snippets == tuple(Snippet(*each) for each in snippets)
