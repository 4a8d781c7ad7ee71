"""Per-test outcomes from JUnit XML, in the dialects that common runners write."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BytesIO
from sys import intern
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import iterparse
from junitparser import Error, Skipped, TestCase
from junitparser import Failure as Failed

from judge.errors import JudgeError
from judge.logs import failed_examples
from judge.prose import code
from judge.types.runs import Case, Failure, Outcome

MAX_MESSAGE = 300
MAX_DEPTH = 100
MAX_FAILURES = 500  # of one test

_Suite = tuple[tuple[str, ...], tuple[int, int]]  # its attributes, and its place in the reports
_SUITE_ATTRIBUTES = ("name", "file", "package", "hostname")
# XML allows no control characters, yet runners copy them from a test's output, raw or as references.
_FORBIDDEN = re.compile(
    rb"(?:\x1b|&#0*27;|&#x0*1b;)(?:\[[0-9;?]*[a-z])?|[\x01-\x08\x0b\x0c\x0e-\x1f]"
    rb"|&#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]);|&#x0*(?:[0-8bcef]|1[0-9a-f]);",
    re.IGNORECASE,
)
_RANK = {Outcome.PASSED: 0, Outcome.SKIPPED: 1, Outcome.FAILED: 2, Outcome.ERROR: 3}
_OUTCOMES = {Skipped: Outcome.SKIPPED, Failed: Outcome.FAILED, Error: Outcome.ERROR}
_RERUN_TAGS = frozenset({"rerun", "flakyFailure", "flakyError"})
_COLOUR = re.compile(r"(?:\x1b|#x1B)?\[[0-9;]{1,12}m")
_SUBTEST = re.compile(r"(test\w*) ([\[(].*[\])])", re.DOTALL)
_SUM_OF_SUBTESTS = re.compile(r"contains \d+ failed subtests?")
# A frame as Python prints it, as pytest and Go do, and as Node.js does.
_FRAME = re.compile(
    r'File "(.+)", line (\d{1,9})\b.*|([^\s:]+):(\d{1,9}):(?: .*)?'
    r"|(?:at|❯) (?:.*[ (])?(\S+):(\d{1,9}):\d+\)?(?: \{)?"
)
_DOTTED = re.compile(r"\w+(?:\.\w+)+")
_PHASE = re.compile(r'failed on (?:setup|teardown) with "(.*?)"?')
_EXCEPTION = re.compile(
    r"(?:[\w$<>]+\.)*([A-Z]\w*(?:Error|Exception|Warning|Exit|Interrupt|Failure)|Error|Exception|Failed|panic)"
    r"(?: \[\w+\])?(?:: ?(.*))?"
)
_ANY_EXCEPTION = re.compile(r"(?:[\w$<>]+\.)*([A-Z]\w*)(?:: (.*))?")
_GO_LOG = re.compile(r"[\w.-]+\.go:\d+: ?(.*)")
_ASSERTIONS = frozenset({"AssertionFailedError", "ComparisonFailure", "JestAssertionError", "Failed"})
# What some runners put in `type` says nothing about the exception.
_NOT_A_TYPE = frozenset({"", "testCodeFailure", "subtestsFailed", "hookFailed", "failure", "error"})


class ReportError(JudgeError):
    """A report that is not well-formed JUnit XML. The message is prose."""


def read_cases(reports: Iterable[bytes]) -> tuple[Case, ...]:
    """One case for each name in each suite, in order of first appearance, with its worst outcome."""
    by_name: dict[tuple[str, str], dict[_Suite, Case]] = {}
    for number, report in enumerate(reports):
        for case, suite, rerun in _parse(report, number):
            cases = by_name.setdefault((case.classname, case.name), {})
            cases[suite] = case if rerun or suite not in cases else _joined(cases[suite], case)
    return tuple(case for cases in by_name.values() for case in _told_apart(cases))


def _joined(first: Case, second: Case) -> Case:
    worst = max(first, second, key=lambda case: _RANK[case.outcome])
    failures = (*first.failures, *second.failures)[:MAX_FAILURES]
    return replace(worst, failures=failures, skipped_subtests=first.skipped_subtests + second.skipped_subtests)


def _told_apart(cases: dict[_Suite, Case]) -> Iterable[Case]:
    """One name in several suites, as in one for each browser, gains what differs between them."""
    if len(cases) == 1:
        return cases.values()
    columns = zip(*(attributes for attributes, _ in cases), strict=True)
    distinct = (column for column in columns if len(set(column)) == len(cases))
    labels = next(distinct, None) or range(1, len(cases) + 1)
    return (replace(case, name=f"{case.name}[{label}]") for case, label in zip(cases.values(), labels, strict=True))


def _parse(report: bytes, number: int) -> Iterator[tuple[Case, _Suite, bool]]:
    """Each case, its suite, and whether it supersedes earlier attempts. Finished elements are dropped."""
    suites: list[_Suite] = []
    opened = 0
    parents: list[Element] = []
    try:
        for event, element in iterparse(BytesIO(_FORBIDDEN.sub(b"", report.lstrip())), events=("start", "end")):
            if event == "start":
                if not parents and element.tag not in ("testsuites", "testsuite"):
                    raise ReportError(f"The test report is not JUnit XML: its root is {code(element.tag)}.")
                if len(parents) >= MAX_DEPTH:
                    raise ReportError(f"The test report nests deeper than the limit of {MAX_DEPTH} levels.")
                parents.append(element)
                if element.tag in ("testsuites", "testsuite"):
                    opened += 1
                    suites.append((tuple(element.get(key, "") for key in _SUITE_ATTRIBUTES), (number, opened)))
                continue
            parents.pop()
            if element.tag == "testcase":
                yield _case(element, parents), suites[-1], any(child.tag in _RERUN_TAGS for child in element)
            elif element.tag == "testsuite":
                suites.pop()
            if parents and parents[-1].tag != "testcase":
                del parents[-1][:]
    except (ParseError, ValueError, LookupError) as error:  # ValueError covers forbidden entities
        raise ReportError(f"The test report is cut short or malformed: {code(str(error))}.") from None


def _case(element: Element, parents: list[Element]) -> Case:
    classname, name = element.get("classname", ""), element.get("name", "")
    suite = parents[-1]
    if classname == "test" and suite.get("name") != "pytest":  # node --test: only the suites tell tests apart
        classname = " > ".join(parent.get("name", "") for parent in parents if parent.tag == "testsuite") or classname
    # unittest names a subtest only when it fails, so its outcome belongs to the test.
    subtest = ""
    if (named := _SUBTEST.fullmatch(name)) and _DOTTED.fullmatch(classname):
        name, subtest = named.groups()
    case = Case(intern(classname), name, Outcome.PASSED, file=intern(element.get("file") or suite.get("file", "")))
    results = TestCase.fromelem(element).result if len(element) else []  # type: ignore[no-untyped-call]
    if not results:
        is_off = element.get("status") in ("notrun", "disabled", "skipped")
        return replace(case, outcome=Outcome.SKIPPED) if is_off else case
    if any(result.type == "todo" for result in results):  # node's expected failure
        return replace(case, outcome=Outcome.SKIPPED, message="todo")
    results = sorted(results, key=lambda result: -_RANK[_OUTCOMES[type(result)]])[:MAX_FAILURES]
    outcome = _OUTCOMES[type(results[0])]
    if outcome is Outcome.SKIPPED and subtest:
        return replace(case, skipped_subtests=1)
    if outcome is Outcome.SKIPPED:
        return replace(case, outcome=outcome, message=_first_line(results[0].message or "")[:MAX_MESSAGE])
    failed = (result for result in results if not isinstance(result, Skipped))
    failures = [each for result in failed for each in _failures(case, result, subtest[:MAX_MESSAGE])]
    failures = [each for each in failures if not _SUM_OF_SUBTESTS.fullmatch(each.message)] or failures
    return replace(case, outcome=outcome, message=failures[0].message, failures=tuple(failures))


def _own_line(case: Case, details: str) -> int:
    """The outermost frame in the test's own file."""
    # Without a file, the class's name gives a Python module. Go gives only the package's folder.
    module = next((part for part in reversed(case.classname.split(".")) if not part[:1].isupper()), "")
    ends = (f"/{case.file.removeprefix('./')}", f"/{module}.py", "_test.go")
    lines: list[int] = []
    for frame in filter(None, map(_FRAME.fullmatch, _lines(details))):
        path, line = filter(None, frame.groups())
        if f"/{path}".endswith(ends):
            is_innermost_first = frame[5] is not None
            lines.insert(0 if is_innermost_first else len(lines), int(line))
    return lines[0] if lines else 0


def _lines(text: str) -> list[str]:
    ends = text if len(text) < 40_000 else f"{text[:20_000]}\n{text[-20_000:]}"
    return [line[:1000] for line in map(str.strip, _COLOUR.sub("", ends).split("\n")) if line]


def _first_line(text: str) -> str:
    return next(iter(_lines(text)), "")


def _failures(case: Case, result: Failed | Error, subtest: str) -> list[Failure]:
    kind, message, details = result.type or "", result.message or "", result.text or ""
    is_doctest = "Failed doctest test" in message or details.rstrip().endswith(
        ("DocTestFailure", "UnexpectedException")
    )
    # A doctest's line moves with the source around it, so it is left out.
    if is_doctest and (examples := failed_examples(_COLOUR.sub("", details[:40_000]))):
        return [Failure(each[:MAX_MESSAGE]) for each in examples]
    return [Failure(_message(kind, message, details)[:MAX_MESSAGE], _own_line(case, details), subtest)]


def _message(kind: str, message: str, details: str) -> str:
    kind, said = _exception(kind, _first_line(message), _lines(details))
    kind = kind.rpartition(".")[2]
    if kind in _ASSERTIONS or (
        kind in ("", "Error") and said.startswith(("assert ", "assert.", "assert(", "expect(", "expect."))
    ):
        kind = "AssertionError"
    return ": ".join(filter(None, (kind, said)))


def _exception(kind: str, first: str, details: list[str]) -> tuple[str, str]:
    """The exception's type and first line, from wherever this runner puts them."""
    if phase := _PHASE.fullmatch(first):
        first = phase[1]
    if first == "collection failure" or first.startswith("Failed to import test module"):
        raised = [line[1:].strip() for line in details if line.startswith("E ")] or details
        return _named(reversed(raised), _EXCEPTION) or _named(reversed(raised), _ANY_EXCEPTION) or (kind, first)
    if kind not in _NOT_A_TYPE:
        return kind, first.removeprefix(f"{kind}: ")
    if first == "Failed":  # Go
        logged = next(filter(None, map(_GO_LOG.fullmatch, details)), None)
        panic = _named((line for line in details if line.startswith("panic: ")), _EXCEPTION)
        return panic or (("AssertionError", logged[1]) if logged else ("", next(iter(details), first)))
    if kind:  # node wraps the exception in one of its own
        causes = (line.removeprefix("cause: ") for line in details if line.startswith("cause: "))
        return _named(causes, _EXCEPTION) or ("", first)
    first = first or next(iter(details), "")
    return _named([first], _ANY_EXCEPTION) or _named([first], _EXCEPTION) or ("", first)


def _named(lines: Iterable[str], pattern: re.Pattern[str]) -> tuple[str, str] | None:
    return next(((match[1], match[2] or "") for match in map(pattern.fullmatch, lines) if match), None)
