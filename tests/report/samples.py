"""Made-up verdicts for the tests of reports, the leaderboard and the workbench."""

from dataclasses import replace
from hashlib import sha256

from judge.types.contest import LeftOut, Origin, Snippet, Subject
from judge.types.verdict import (
    DIMENSIONS,
    ChangeSummary,
    Comparison,
    Group,
    InputRow,
    MatrixRow,
    ModelReview,
    ModelTest,
    Note,
    Option,
    Override,
    Procedure,
    Question,
    RankedScorecard,
    Score,
    SpareTests,
    Standing,
    Verdict,
)

REASONS = (
    "`test_mixed_units` fails on the base and passes here",
    "`duration.py:18` adds 3 branches",
    "`duration.py:31`: `split_units` has no docstring",
    "Passes `test_parse[1h|30m]`",
    "No new finding in `duration.py`",
)


def row(rank, number, branch, composite, summary, scores=(5, 4.5, 4, 5, 5), **fields):
    origin = Origin(number=number, branch=branch, commit=f"{number}abcd" * 5, found_by=("linked as closing the issue",))
    dimensions = {key: Score(score, reason) for key, score, reason in zip(DIMENSIONS, scores, REASONS, strict=True)}
    defaults = {"label": f"#{number}", "standing": Standing.ELIGIBLE, "tests_passed": 40, "tests_total": 40}
    values = defaults | {"origin": origin, "dimensions": dimensions} | fields
    return RankedScorecard(rank=rank, composite=composite, summary=summary, **values)


def usual():
    return Verdict(
        problem="Durations with units are misread",
        scoring="weighted",
        recommended="#102",
        justification="It breaks nothing, and leads #101 on correctness.",
        confidence="proven",
        ranking=(
            row(1, 102, "demo/parse-units", 95.0, "Passes both new tests", check="Is `-0m` meant to be zero?"),
            row(2, 101, "demo/quick-regex", 89.0, "Simpler, but misreads `-5m`", (4, 5, 5, 4, 5)),
            row(
                3,
                103,
                "demo/rewrite",
                66.0,
                "Breaks `test_zero`",
                (2, 4, 4, 4, 5),
                standing=Standing.FAILING,
                tests_passed=39,
            ),
            row(
                4,
                104,
                "demo/stale",
                None,
                "Conflicts with `main`. Rebase it.",
                [None] * 5,
                standing=Standing.ERROR,
                tests_passed=0,
            ),
        ),
        agreement="All methods agree.",
        subject=Subject(
            kind="issue",
            repository="example/durations",
            issue=100,
            base="main",
            base_commit="0000aaa" * 5,
            reproduce='judge issue example/durations#100 --test "pytest -q"',
        ),
        procedures=(
            Procedure(sandbox="container", image="python:3.13", test="pytest -q", base_passed=40, new_tests=2),
        ),
        matrix=(
            MatrixRow(test="tests/test_units.py::test_mixed_units", author="#101", passed_by=("#101", "#102", "#103")),
            MatrixRow(
                test="tests/test_units.py::test_negative",
                author="#102",
                passed_by=("#102",),
                failed_by=("#101", "#103"),
            ),
        ),
    )


def everything():
    """A verdict in which every section has something to say."""
    verdict = usual()
    first, second, third, fourth = verdict.ranking
    note = Note("changed-expectation", "Rewrites `test_round`, which then fails on the base.", holds=True)
    diff = "+++ b/duration.py\n@@ -1 +1 @@\n-SIGN = 1\n+SIGN = -1\n"
    change = ChangeSummary(added=6, removed=3, tests=2, changelog=True, paths=("duration.py",), diff=diff)
    littered = ChangeSummary(added=2, dependencies=("pyproject.toml",), new_names=("sign",), litter=("NOTES.md",))
    feedback = "For `parse('-5m')`, expected: `-300`. Got: `300`.\n\n```sh\npytest -k negative\n```"
    options = (
        Option(id="a", outcome="`-300`", candidates=("#102",)),
        Option(id="kpt", outcome="`300`", candidates=("#101",)),
    )
    return replace(
        verdict,
        inputs=(
            InputRow(
                input="`parse('-5m')`",
                source="test",
                origin="from #102's `test_negative`",
                wanted="`-300`",
                on_base="raises `ValueError`",
                outcomes={"#102": "`-300`", "#101": "`300`"},
                as_wanted=("#102",),
            ),
        ),
        questions=(Question(id="0c1d2k", text="What should `parse('-5m')` give?", options=options),),
        spare_tests=SpareTests(candidate="#102", patch=diff, tests=("test_units::test_mixed",), authors=("#101",)),
        scoring="copeland",
        explanation="#102 beats every rival head to head.",
        min_score=70,
        ranking=(
            replace(first, gate=True, gate_state="success", gate_reason="95.0 is at least 70.", change=change),
            replace(
                second,
                gate=False,
                gate_state="pending",
                gate_reason="Waits for approval.",
                notes=(note,),
                change=littered,
                feedback=feedback,
            ),
            replace(third, gate=False, gate_state="failure", gate_reason="Breaks `test_zero`."),
            replace(fourth, gate=False, gate_state="error", log="\x1b[31mCONFLICT\x1b[0m in duration.py\n```\n"),
        ),
        head_to_head={"#102": {"#101": 1}, "#101": {"#102": -1}},
        overrides=(
            Override(
                label="#101", by="maintainer", reason="a false alarm", dimension="security", score=5, original=2.5
            ),
            Override(label="#102", by="maintainer", reason="urgent"),
        ),
        review=ModelReview(
            model="small-model",
            comparisons=(Comparison(first="#101", second="#102", winner="#102", reason="B handles **signs**."),),
            tests=(
                ModelTest(
                    name="test_sign",
                    source="def test_sign():\n    assert parse('-1s') == -1\n",
                    passed_by=("#102",),
                    failed_by=("#101",),
                ),
            ),
            inputs=(Snippet("from durations import parse\nparse('-0s')"),),
            calls=3,
            tokens=4200,
            problems=("1 call timed out.",),
        ),
        subject=replace(verdict.subject, left_out=(LeftOut("#105", "its base is `release`"),)),
        procedures=(
            Procedure(
                sandbox="bubblewrap",
                setup="pip install -e .",
                test="pytest | tee log",
                chosen=True,
                base_passed=40,
                base_failed=2,
            ),
        ),
        remarks=("#102 alone handles negative durations.",),
        warnings=("`test_clock` is flaky and was ignored.",),
    )


def lone():
    """A patch with no rival that fixes what was asked, and nothing else was seen."""
    verdict = usual()
    change = ChangeSummary(added=6, removed=3, tests=2, paths=("duration.py",), diff="+SIGN = -1\n")
    only = replace(verdict.ranking[0], check="", change=change, fingerprint="f", gate=True, gate_state="success")
    fix = InputRow(
        input="`parse('1h30m')`",
        source="example",
        origin="from the issue",
        wanted="`5400`",
        on_base="`3600`",
        outcomes={"#102": "`5400`"},
        as_wanted=("#102",),
        shows="fix",
    )
    return replace(
        verdict, ranking=(only,), inputs=(fix,), best="#102", min_score=70, justification="It breaks no test."
    )


def pile(sizes=(3, 27, 9, 4, 3, 1, 1)):
    """Groups of these sizes, and two pull requests that could not be judged."""
    whole, rows, groups = everything(), [], []
    for place, size in enumerate(sizes):
        members = []
        for number in range(3600 + len(rows), 3600 + len(rows) + size):
            unique = sha256(b"%d" % number).hexdigest()
            origin = Origin(number=number, branch=f"fix/{unique[40:52]}-units", author=unique[52:], commit=unique[:40])
            fields = {"origin": origin, "gate": not place, "gate_state": "failure" if place else "success"}
            change = replace(whole.ranking[0].change, diff=f"+SIGN = {place}\n" * 20)
            fields |= {"change": change, "feedback": whole.ranking[1].feedback if place else ""}
            members.append(row(len(rows) + len(members) + 1, number, "", 60 if place else 95, "Summary", **fields))
        rows += members
        groups.append(
            Group(
                candidates=tuple(each.label for each in members),
                lead=members[0].label,
                does="gives `5400` for `parse('1h30m')`",
                falls_short=f"gives `{place}` for `parse('-5m')`, not `-300`" if place else "",
                copy_of="" if place or size == 1 else members[1].label,
            )
        )
    outcomes = {label: f"`{place or -300}`" for place, group in enumerate(groups) for label in group.candidates}
    givers = zip(("a", "kpt", "bcd"), groups, strict=False)
    options = tuple(Option(id=id, outcome=outcomes[each.lead], candidates=each.candidates) for id, each in givers)
    return replace(
        usual(),
        ranking=(*rows, *(replace(whole.ranking[3], label=label, rank=len(rows) + 1) for label in ("#3700", "#3701"))),
        groups=tuple(groups),
        best="#3600",
        recommended="#3600",
        justification="It is the only fix that gets `parse('-5m')` right.",
        min_score=70,
        inputs=(replace(whole.inputs[0], outcomes=outcomes, as_wanted=groups[0].candidates),),
        questions=(replace(whole.questions[0], options=options),),
        spare_tests=replace(whole.spare_tests, candidate="#3600"),
        warnings=whole.warnings,
    )


def problem():
    def solution(rank, label, composite, summary, scores):
        return row(rank, 0, "", composite, summary, scores, label=label, origin=Origin(), tests_passed=8, tests_total=8)

    return Verdict(
        problem="two-sum",
        scoring="weighted",
        recommended="hash-map",
        justification="It leads `nested-loops` on complexity.",
        ranking=(
            solution(1, "hash-map", 100.0, "Linear", [5] * 5),
            solution(2, "nested-loops", 88.0, "Quadratic", (5, 2, 5, 5, 5)),
        ),
        subject=Subject(kind="problem", reproduce="judge problem two-sum"),
    )
