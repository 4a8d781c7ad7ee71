"""A base with a red test and a red linter, from the command to the verdict."""

from tests.support.durations import contest, rows

CALC = "".join(
    f"def {name}(a, b):\n    return a {sign} b\n\n\n"
    for name, sign in zip(("add", "sub", "mul", "div"), "+-*/", strict=True)
)
CALC += "def square(a):\n    return mul(a, a)\n"
TESTS = """
import unittest
from calc import add, div, square, sub


class Calc(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(1, 2), 3)

    def test_sub(self):
        self.assertEqual(sub(3, 1), 2)
        self.assertEqual(sub(0.3, 0.1), 0.2)
        self.assertEqual(square(3), 9)

    def test_div(self):
        for a, wanted in ((2, 1), (3, 1), (4, 2)):
            with self.subTest(a=a):
                self.assertEqual(div(a, 2), wanted)

    def test_partly(self):
        for a in (1, 5):
            with self.subTest(a=a):
                if a == 1:
                    self.skipTest("not here")
                self.assertEqual(add(a, 0), a)
"""
BASE = {"calc.py": CALC, "test_calc.py": TESTS, "old.py": "# TODO: old\n", "lint.sh": "! grep -n TODO *.py\n"}
COMMAND = "sh lint.sh && python3 -m unittest"


def calc(old, new):
    return {"calc.py": CALC.replace(old, new)}


def test_only_what_is_new_or_hidden_counts(repo):
    skips = "if a == 5:\n        raise __import__('unittest').SkipTest\n    return a + b"
    rivals = {
        "clean": calc("a + b", "b + a") | {"old.py": '"""Old."""\n# TODO: old\n'},
        "lint": {"new.py": "# TODO: new\n"},
        "earlier": calc("a - b", "a + b"),
        "subtest": calc("a / b", "a / b if a < 4 else 0"),
        "other": calc("a / b", "a / b if a != 3 else 7"),
        "hidden": calc("a * b", "a + b"),
        "skips": calc("return a + b", skips),
    }
    found = rows(contest(repo, rivals, "--min-score", "0", base=BASE, test=COMMAND))
    assert (found["clean"].gate_state, found["clean"].tests_total) == ("success", 2)
    assert "`new.py:1:# TODO: new`" in found["lint"].summary
    assert "`test_sub` fails earlier than on the base, at line 10 instead of 11: `4 != 2`" in found["earlier"].summary
    assert "`test_div` fails for `(a=4)`" in found["subtest"].summary
    assert {found[label].gate_state for label in ("lint", "earlier", "subtest", "skips")} == {"failure"}
    assert {found[label].gate_state for label in ("other", "hidden")} == {"pending"}
    assert "`7 != 1`" in found["other"].gate_reason
    assert "`square`, which `test_sub` would check" in found["hidden"].gate_reason


def test_tests_that_the_base_cannot_load_hold_a_change_to_code_and_no_other(repo):
    passing = "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n"
    base = {"calc.py": CALC, "test_add.py": passing, "test_calc.py": f"import absent\n{TESTS}"}
    rivals = {"code": calc("a - b", "a + b"), "words": calc("a - b", "a - b  # Why") | {"README.md": "Sums\n"}}
    found = rows(contest(repo, rivals, "--min-score", "0", base=base))
    assert (found["code"].gate_state, found["words"].gate_state) == ("pending", "success")
    assert "4 tests could not check this change, because `test_calc` fails" in found["code"].gate_reason
