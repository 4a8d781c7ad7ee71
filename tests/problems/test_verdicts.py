"""Scores and order, with the faults that ai-code-judge has in them."""

import pytest

from judge.errors import InputError
from judge.settings import Settings
from judge.types.verdict import DEFAULT_WEIGHTS

SUM = 'def solve(values):\n    """Add."""\n    return sum(values)\n'
SLOW = 'def solve(values):\n    """Add."""\n    return [sum(values[:end]) for end in range(len(values) + 1)][-1]\n'
TWENTY = [{"name": f"case-{n}", "input": [list(range(n))], "expected": sum(range(n))} for n in range(20)]


def declaring(**claims):
    return [{"label": label, "file": f"{label}.py", "measured_complexity": claim} for label, claim in claims.items()]


def failing_on(*lengths):
    return f'def solve(values):\n    """Add."""\n    return sum(values) + (len(values) in {lengths})\n'


@pytest.mark.parametrize("scoring", ["weighted", "copeland"])
def test_a_polished_solution_that_fails_one_case_loses_to_an_ugly_one_that_passes(judged, scoring):
    ugly = "def solve(l):\n  return [sum(l[:e]) for e in range(len(l)+1)][eval('-1')]\n"
    verdict, rows = judged({"polished": failing_on(7), "ugly": ugly}, TWENTY, settings=Settings(scoring=scoring))
    assert rows["polished"].composite > rows["ugly"].composite
    assert [(row.label, row.tests_passed) for row in verdict.ranking] == [("ugly", 20), ("polished", 19)]
    assert verdict.recommended == "ugly"


def test_when_all_fail_nobody_wins_and_the_closest_comes_first(judged):
    close = SLOW.replace("[-1]", "[-1] + (len(values) == 9)")
    verdict, _ = judged({"broken": "def solve(:", "close": close, "far": failing_on(1, 2)}, TWENTY)
    assert verdict.recommended is None
    assert [(row.rank, row.label) for row in verdict.ranking] == [(1, "close"), (2, "far"), (3, "broken")]


def test_a_declaration_is_not_trusted(judged):
    verdict, rows = judged({"liar": SLOW, "honest": SUM}, candidates=declaring(liar="O(1)", honest="O(N)"))
    assert verdict.recommended == "honest"
    assert rows["liar"].dimensions["complexity"].score == 2.0
    assert (rows["liar"].flags, rows["honest"].flags) == (("complexity-contradicted",), ())


def test_a_declaration_counts_only_where_the_measurement_cannot_tell(judged):
    source = "import statistics\ndef solve(values):\n    statistics.multimode(values)\n    return sum(values)\n"
    claims = declaring(modest="O(n log n)", liar="O(1)", silent=None)
    _, rows = judged(dict.fromkeys(("modest", "liar", "silent"), source), candidates=claims)
    modest = rows["modest"].dimensions["complexity"]
    assert (modest.score, rows["modest"].flags) == (3.5, ("complexity-declared",))
    assert modest.rationale.startswith("Could not tell: the cost of `multimode` is unknown. Scored as declared")
    assert rows["liar"].flags == ("complexity-contradicted",)
    assert "the worst seen, O(n)" in rows["silent"].dimensions["complexity"].rationale


def test_a_dimension_without_evidence_counts_for_nobody(judged):
    cases = [{"name": "half", "input": [1.0], "expected": 0.5}]
    _, rows = judged({"only": 'def solve(x):\n    """Halve."""\n    return x / 2\n'}, cases)
    assert [name for name, entry in rows["only"].dimensions.items() if entry.score is None] == [
        "complexity",
        "edge_cases",
    ]
    assert rows["only"].composite == 100


def test_an_optimum_off_the_ladder_gives_way_to_the_best_solution(judged):
    verdict, rows = judged({"fast": SUM, "slow": SLOW}, reference_complexity="O(sqrt n)")
    assert [rows[label].dimensions["complexity"].score for label in ("fast", "slow")] == [5.0, 2.0]
    assert "`O(sqrt n)` is not on the ladder" in verdict.warnings[0]


def test_the_justification_credits_the_runner_up_where_it_leads(judged):
    verdict, _ = judged({"fast": "def solve(values):\n    return sum(values)\n", "slow": SLOW})
    assert "leads on complexity (5.0 to 2.0); `slow` is better on readability (5.0 to 4.0)" in verdict.justification


def test_security_catches_the_dangers_and_spares_the_lookalikes(judged):
    bodies = {
        "eval": "eval(text)",
        "exec": "exec(text)",
        "system": "os.system(text)",
        "shell": "subprocess.run(text, shell=True)",
        "pickle": "pickle.loads(text)",
        "f-string": "f\"SELECT id FROM users WHERE name = '{text}'\"",
        "plus": '"DELETE FROM users WHERE id = " + text',
        "two": "eval(text), eval(text), pickle.loads(text)",
        "greeting": 'f"Hello from {text}"',
        "bound": '"SELECT id FROM users WHERE name = ?", [text]',
    }
    template = "import os, pickle, subprocess\n{}\ndef unused(text):\n    return {}\n"
    _, rows = judged({f"test_{label}": template.format(SUM, body) for label, body in bodies.items()})
    scores = {label.removeprefix("test_"): row.dimensions["security"].score for label, row in rows.items()}
    assert scores == dict.fromkeys(bodies, 2.5) | {"two": 0.0, "greeting": 5.0, "bound": 5.0}
    assert "`solutions/test_eval.py:7`" in rows["test_eval"].dimensions["security"].rationale


def test_a_sensitive_problem_weighs_security_more_unless_the_user_has_chosen(judged):
    assert judged({"a": SUM}, security_sensitive=True)[0].weights["security"] == 30
    chosen = Settings(weights=DEFAULT_WEIGHTS | {"security": 5.0})
    assert judged({"a": SUM}, security_sensitive=True, settings=chosen)[0].weights["security"] == 5


def test_a_file_that_cannot_be_used_is_named_with_the_cause(judged):
    solutions = {
        "fenced": f"Here you go:\n```python\n{SUM}```\n",
        "misnamed": SUM.replace("solve", "total"),
        "typo": "x = 1\ndef solve(:\n",
        "needy": f"import no_such_module\n{SUM}",
        "sound": SUM,
    }
    verdict, rows = judged(solutions)
    assert verdict.recommended == "sound"
    assert rows["fenced"].summary.startswith("`solutions/fenced.py:2` has a Markdown code fence")
    assert rows["misnamed"].summary == "`solutions/misnamed.py` does not define the entry point `solve`."
    assert rows["typo"].summary.startswith("`solutions/typo.py:2` has a syntax error")
    assert "Loading `solutions/needy.py` raised `ModuleNotFoundError" in rows["needy"].summary


def test_a_generator_reaches_a_worst_case_that_the_cases_do_not(judged):
    source = """
        def solve(values):
            for i in range(1, len(values)):
                while i and values[i - 1] > values[i]:
                    values[i - 1], values[i], i = values[i], values[i - 1], i - 1
            return sum(values)
    """
    without = judged({"a": source})[1]["a"].dimensions["complexity"].rationale
    assert without.startswith("Could not tell: the inputs do not reach its worst case")
    _, rows = judged({"a": source}, generator="def generate(n):\n    return [list(range(n, 0, -1))]\n")
    assert rows["a"].dimensions["complexity"].rationale.startswith("Measured O(n^2)")


@pytest.mark.parametrize(
    ("generator", "message"),
    [
        ("def make(n): ...", "`generator.py` does not define the entry point `generate`"),
        ("def generate(n): return n", "must return the list of arguments"),
        ("def generate(n): return [1 / 0]", r"`generate\(2\)` raised `ZeroDivisionError"),
    ],
)
def test_a_broken_generator_is_refused(judged, generator, message):
    with pytest.raises(InputError, match=message):
        judged({"a": SUM}, generator=generator)
