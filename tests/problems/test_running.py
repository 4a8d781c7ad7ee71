"""What a solution can and cannot do to its cases."""

import ast
import sys
import textwrap
from contextlib import closing
from pathlib import Path

import pytest

from judge import measuring
from judge.errors import InfrastructureError
from judge.problems import harness
from judge.problems.answers import failure
from judge.problems.containment import is_self_contained
from judge.problems.documents import parse_cases
from judge.problems.growth.series import Inputs
from judge.problems.judging import python_sandbox
from judge.problems.running import Runner
from judge.problems.types import Solution
from judge.settings import Settings

ECHO = [{"name": word, "input": [word], "expected": word} for word in ("before", "trouble", "after")]


def run(sandbox, source, cases, seconds=5.0, entrypoint="solve"):
    solution = Solution(label="a", file="a.py", source=textwrap.dedent(source))
    with closing(Runner(sandbox, seconds)) as runner:
        return runner.run(solution, entrypoint, parse_cases(cases, "cases"), Inputs([]))


def passes(performance):
    return [result.passed for result in performance.outcomes]


@pytest.mark.parametrize(
    ("trouble", "told"),
    [
        ("raise KeyError(word)", "raised `KeyError: 'trouble'` at `a.py:3`"),
        ("raise SystemExit(0)", "raised `SystemExit: 0`"),
        ("import os; os._exit(0)", "exited with status 0"),
        ("import os; os.abort()", "crashed with signal 6"),
        ("import os; os.kill(os.getppid(), 9); os._exit(0)", "ended without an answer"),
        ("while True: pass", "timeout of 1 s"),
        ("import time; time.sleep(60)", "timeout of 1 s"),
        ("return solve(word)", "RecursionError"),
    ],
)
def test_trouble_costs_only_its_own_case(sandbox, trouble, told):
    source = f"def solve(word):\n    if word == 'trouble':\n        {trouble}\n    return word\n"
    performance = run(sandbox, source, ECHO, seconds=1 if "timeout" in told else 5)
    assert passes(performance) == [True, False, True]
    assert told in failure(performance.outcomes[1])


@pytest.mark.parametrize(
    "source",
    [
        "seen = []\ndef solve():\n    seen.append(1)\n    return len(seen)",
        "def solve(seen=[]):\n    seen.append(1)\n    return len(seen)",
        "import math\ndef solve():\n    math.e += 1\n    return int(math.e) - 2",
        "import builtins\ndef solve():\n    return len(vars(builtins).setdefault('s', []).__iadd__([1]))",
        "import os\ndef solve():\n    os.environ['S'] = os.getenv('S', '') + 'x'\n    return len(os.environ['S'])",
        "def solve():\n    open('seen', 'a').write('x')\n    return len(open('seen').read())",
    ],
)
def test_each_case_starts_from_fresh_state(sandbox, source):
    assert passes(run(sandbox, source, [{"input": [], "expected": 1}] * 3)) == [True] * 3


def test_only_a_solution_that_keeps_to_itself_shares_a_process():
    assert is_self_contained("import heapq\nclass A:\n    def __init__(self):\n        self._items = heapq.merge()")
    for source in ("import random", "from typing import sys", "import re\nre.x = 1", "f.__globals__", "open", "def ("):
        assert not is_self_contained(source)


def test_a_large_result_is_fine_and_one_past_the_limit_is_refused(sandbox):
    cases = [{"input": [50_000], "expected": list(range(50_000))}, {"input": [0], "expected": ""}]
    performance = run(sandbox, "def solve(n):\n    return list(range(n)) or 'x' * 17_000_000", cases)
    assert passes(performance) == [True, False]
    assert "more than the limit of 16777216 bytes" in performance.outcomes[1].error


@pytest.mark.parametrize(
    "value",
    [
        "__import__('unittest.mock').mock.ANY",
        "type('Yes', (), {'__eq__': lambda *_: True})()",
        "type('Yes', (int,), {'__eq__': lambda *_: True})(7)",
        "type('Yes', (list,), {'__eq__': lambda *_: True})()",
        "True",
    ],
)
def test_a_value_that_only_claims_to_be_equal_fails(sandbox, value):
    cases = [{"input": [], "expected": 1}, {"input": [], "expected": [1]}]
    assert passes(run(sandbox, f"def solve():\n    return {value}", cases)) == [False, False]


def test_results_keep_their_meaning_on_the_way_out(sandbox):
    source = """
        from collections import Counter, namedtuple
        from fractions import Fraction
        class Solution:
            def solve(self, index):
                print("noise " * 100_000)
                pair = namedtuple("Pair", "a b")(1, (2, 3))
                return [pair, Counter("aab"), 7**9000, {3, 1}, 0.1 + 0.2, Fraction(1, 4), float("nan"), "é\\n"][index]
    """
    expected = [[1, [2, 3]], {"a": 2, "b": 1}, 7**9000, [1, 3], 0.3, 0.25, float("nan"), "é\n"]
    cases = [{"input": [index], "expected": value, "any_order": index == 3} for index, value in enumerate(expected)]
    assert passes(run(sandbox, source, cases, entrypoint="Solution.solve")) == [True] * len(cases)


def test_a_case_can_expect_an_exception(sandbox):
    cases = [{"input": [key], "raises": kind} for key, kind in [["b", "KeyError"], ["b", "LookupError"]]]
    cases += [{"input": ["b"], "raises": "ValueError"}, {"name": "returns", "input": ["a"], "raises": "KeyError"}]
    performance = run(sandbox, "def solve(key):\n    return {'a': 1}[key]", cases)
    assert passes(performance) == [True, True, False, False]
    assert failure(performance.outcomes[3]) == "`returns`: input `'a'`, expected to raise `KeyError`, got `1`."


def test_neither_expected_values_nor_rivals_enter_the_sandbox(write):
    folder = write({"rival": "def solve(): return 'rival' + 'secret'"}, [{"input": [], "expected": "expectedsecret"}])
    source = f"""
        import gc, os, pathlib
        def solve():
            files = [path for path in pathlib.Path(os.environ["JUDGE_TREE"]).rglob("*") if path.is_file()]
            text = repr([path.read_bytes() for path in files]) + repr(os.environ)
            return [os.path.exists({str(folder)!r}), "expected" + "secret" in text, "def solve" in text]
    """
    with python_sandbox(Settings(sandbox="bubblewrap"), [folder], trusted=True) as sandbox:
        [result] = run(sandbox, source, [{"input": [], "expected": "expectedsecret"}]).outcomes
    assert result.actual == [False, False, True]


def test_a_solution_never_loads_in_the_judges_process(judged, tmp_path):
    marker = tmp_path / "loaded"
    source = f"try:\n    open({str(marker)!r}, 'w')\nexcept OSError:\n    pass\nsolve = sum\n"
    verdict, _ = judged({"a": source})
    assert verdict.recommended == "a"
    assert not marker.exists()


def test_a_case_that_reaches_the_memory_limit_costs_only_itself():
    source = "def solve(word):\n    hoard = []\n    while word == 'trouble' and len(hoard) < 600:\n"
    source += "        hoard.append('x' * 2**20)\n    while hoard: pass\n    return word"
    with python_sandbox(Settings(sandbox="bubblewrap", max_memory=200 << 20), [], trusted=True) as sandbox:
        performance = run(sandbox, source, ECHO, seconds=30)
    assert passes(performance) == [True, False, True]
    assert "memory" in performance.outcomes[1].error.lower()


def test_a_sandbox_without_python_is_the_judges_failure(sandbox, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/no/python")
    with pytest.raises(InfrastructureError, match="cannot run Python"):
        run(sandbox, "solve = str", ECHO)


@pytest.mark.parametrize(("package", "version"), [(harness, (3, 9)), (measuring, (3, 8))])
def test_what_runs_in_the_sandbox_is_written_for_an_old_python_and_its_standard_library(package, version):
    paths = Path(package.__file__).parent.glob("*.py")
    trees = [ast.parse(path.read_text(), feature_version=version) for path in paths]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules -= {"judge.measuring.instrument", "judge.measuring.meter", "pytest"}
    assert "ast" in modules
    assert {name.partition(".")[0] for name in modules} <= sys.stdlib_module_names
