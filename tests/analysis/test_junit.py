import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.analysis.junit import ReportError, read_cases
from judge.types.runs import Failure


def suite(*cases):
    return f"<testsuites><testsuite name='s'>{''.join(cases)}</testsuite></testsuites>".encode()


def case(body="", name="a", classname="m.C"):
    return f"<testcase classname='{classname}' name='{name}'>{body}</testcase>"


def summary(*reports):
    return {found.id: (found.outcome, found.message) for found in read_cases(reports)}


@pytest.mark.parametrize("options", [[], ["-n", "1"]])
def test_real_pytest(tmp_path, options):
    (tmp_path / "test_broken.py").write_text("from os import nothing")
    (tmp_path / "test_m.py").write_text(
        "import pytest\n"
        "@pytest.fixture\ndef bad(): raise KeyError('k')\n"
        "def test_ok(): pass\n"
        "def test_assert(): assert 1 == 2\n"
        "def test_raise(): raise ValueError('one\\ntwo')\n"
        "def test_not_raised():\n with pytest.raises(OSError): pass\n"
        "def test_setup(bad): pass\n"
        "@pytest.mark.xfail(reason='why')\ndef test_known(): assert 0\n"
    )
    flags = ["--junitxml=r.xml", "--continue-on-collection-errors", *options]
    subprocess.run([sys.executable, "-m", "pytest", *flags], cwd=tmp_path, capture_output=True, check=False)
    found = summary((tmp_path / "r.xml").read_bytes())
    assert found.pop("::test_broken")[1].startswith("ImportError: cannot import name 'nothing'")
    assert found.pop("test_m::test_not_raised")[1].startswith("AssertionError: DID NOT RAISE")
    assert found == {
        "test_m::test_ok": ("passed", ""),
        "test_m::test_assert": ("failed", "AssertionError: assert 1 == 2"),
        "test_m::test_raise": ("failed", "ValueError: one"),
        "test_m::test_setup": ("error", "KeyError: 'k'"),
        "test_m::test_known": ("skipped", "why"),
    }


@pytest.mark.parametrize(
    ("body", "outcome", "message"),
    [
        ("<error type='TypeError' message='bad'>Traceback</error>", "error", "TypeError: bad"),
        (
            "<error type='ImportError' message='Failed to import test module: m'>Traceback\nNameError: x</error>",
            "error",
            "NameError: x",
        ),
        ("<failure>Error: expect(a).toBe(b)\n at x</failure>", "failed", "AssertionError: expect(a).toBe(b)"),
        ("<failure>TypeError: f is not a function</failure>", "failed", "TypeError: f is not a function"),
        ("<failure type='org.opentest4j.AssertionFailedError' message='1'/>", "failed", "AssertionError: 1"),
        (
            "<failure message='Failed' type=''>=== RUN A\n a_test.go:9: got 1</failure>",
            "failed",
            "AssertionError: got 1",
        ),
        ("<failure message='Failed'>panic: oh</failure>", "failed", "panic: oh"),
        ("<flakyFailure message='once'><stackTrace>x</stackTrace></flakyFailure>", "passed", ""),
        ("<failure type='E' message='m'/><rerunFailure message='again'/>", "failed", "E: m"),
        ("<skipped/><error type='E' message='m'/>", "error", "E: m"),
        (f"<failure type='E' message='{'m' * 999}'/>", "failed", "E: " + "m" * 297),
    ],
)
def test_dialects(body, outcome, message):
    assert summary(suite(case(body))) == {"m.C::a": (outcome, message)}


def test_a_name_repeated_in_one_suite_takes_the_worst_outcome_unless_marked_flaky():
    failed = case("<failure/>")
    assert summary(suite(failed, case()))["m.C::a"][0] == summary(suite(case(), failed))["m.C::a"][0] == "failed"
    assert summary(suite(failed, case("<flakyFailure/>")))["m.C::a"][0] == "passed"


def test_a_failed_subtest_fails_its_test():
    report = suite(case("<failure/>", "test_a (n=1.5)"), case("<failure/>", "test_a [why]"), case("", "test_b[x (y)]"))
    assert {key: value[0] for key, value in summary(report).items()} == {
        "m.C::test_a": "failed",
        "m.C::test_b[x (y)]": "passed",
    }


def test_each_failure_has_its_subtest_and_a_skipped_subtest_skips_no_other():
    report = suite(case("<failure message='a'/>", "test_a (n=1)"), case("<failure message='b'/>", "test_a (n=2)"))
    assert read_cases([report])[0].failures == (Failure("a", 0, "(n=1)"), Failure("b", 0, "(n=2)"))
    [partly] = read_cases([suite(case("<skipped/>", "test_a (n=1)"))])
    assert (partly.outcome, partly.skipped_subtests) == ("passed", 1)


def test_real_pytest_gives_each_failure_its_line_and_each_doctest_its_values(tmp_path):
    (tmp_path / "test_m.py").write_text(
        "def check(n): assert n == 1\n"
        "def test_rows(subtests):\n for n in range(3):\n  with subtests.test(n=n): check(n)\n"
        "def wrong():\n 'Twice.\\n>>> 2 * 1\\n2\\n>>> 3 * 21\\n42'\n"
        "def raises():\n '>>> {}[1]\\n2'\n"
    )
    command = [sys.executable, "-m", "pytest", "--junitxml=r.xml", "--doctest-modules"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert {each.name: each.failures for each in read_cases([(tmp_path / "r.xml").read_bytes()])} == {
        "test_rows": (Failure("AssertionError: assert 0 == 1", 4), Failure("AssertionError: assert 2 == 1", 4)),
        "test_m.wrong": (Failure("AssertionError: 3 * 21 gave 63, expected 42"),),
        "test_m.raises": (Failure("KeyError: 1, in {}[1]"),),
    }


def test_nested_suites_tell_nodes_tests_apart():
    inner = [f"<testsuite name='{name}'>{case(classname='test')}</testsuite>" for name in "xy"]
    assert list(summary(suite(*inner))) == ["s > x::a", "s > y::a"]


def test_encodings():
    text = suite(case(name="é")).decode()
    declared = f"<?xml version='1.0' encoding='latin-1'?>{text}".encode("latin-1")
    for report in (text.encode("utf-8-sig"), text.encode("utf-16"), declared, b"\n" + text.encode()):
        assert list(summary(report)) == ["m.C::é"]


@pytest.mark.parametrize(
    "report",
    [b"", suite(case())[:-5], b"<html/>", b"<!DOCTYPE a [<!ENTITY e 'x'>]><testsuite/>", b"<testsuite>" * 200],
)
def test_bad_reports_are_refused(report):
    with pytest.raises(ReportError):
        read_cases([report])


@given(st.integers(0, 150), st.binary(max_size=6))
def test_damage_never_gives_another_error(position, noise):
    report = suite(case("<failure message='m'>text</failure>"))
    with suppress(ReportError):
        assert len(read_cases([report[:position] + noise + report[position:]])) <= 1


@pytest.mark.parametrize("colour", ["\x1b[32m", "&#27;[32m", "&#x1B;[32m", "\x07&#0;"])
def test_a_report_with_control_characters_is_read(colour):
    report = f'<testsuite><testcase name="a"><failure message="{colour}wrong"/></testcase></testsuite>'
    assert [(case.name, case.message) for case in read_cases([report.encode()])] == [("a", "wrong")]


def test_one_name_in_two_suites_is_two_tests_in_any_order():
    suites = [
        '<testsuite name="s" hostname="firefox"><testcase name="a"><failure/></testcase></testsuite>',
        '<testsuite name="s" hostname="webkit"><testcase name="a"/></testsuite>',
    ]
    for order in (suites, suites[::-1]):
        cases = read_cases([f"<testsuites>{''.join(order)}</testsuites>".encode()])
        assert {case.name: case.outcome for case in cases} == {"a[firefox]": "failed", "a[webkit]": "passed"}
