"""Both measurements through real test runners, in the sandbox."""

from textwrap import dedent

from tests.support.durations import contest, rows

CLAMP = "def clamp(x, low, high):\n{}    return max(x, low)\n"
HIGH = "    if x > high:\n        return high\n"
CASE = "import unittest\nfrom calc import *\n\n\nclass Calc(unittest.TestCase):\n"
LOW = "    def test_low(self):\n        self.assertEqual(clamp(-1, 0, 5), 0)\n"
TEST_HIGH = "    def test_high(self):\n        self.assertEqual(clamp(9, 0, 5), 5)\n"


def found(row, id):
    return [fact for fact in row.facts if fact.id == id]


def test_conditions_that_no_test_notices(repo):
    code = """\
        def clamp(x, low, high):
            if x > high:
                return high
            if x == 3:
                return 4
            return max(x, low)


        def total(items):
            if not items:
                return 0
            return sum(items)


        def sign(x):
            return "minus" if x < 0 else "plus"


        def countdown(n):
            while True:
                if n == 0:
                    return "done"
                n -= 1


        def unused(x):
            return 1 if x else 2


        def parity(x):
            return "odd" if x % 2 else "even"


        def _place(items, at):
            if at >= len(items):
                raise IndexError(at)
            return at


        def pick(items, at):
            return items[_place(items, at)]
        """
    tests = """\
        import pytest
        from calc import *

        def test_clamp():
            assert (clamp(-1, 0, 5), clamp(9, 0, 5)) == (0, 5)

        def test_total():
            assert (total([]), total([1, 2])) == (0, 3)

        def test_sign():
            assert sign(-1) and sign(1) == "plus"

        def test_countdown():
            assert countdown(2) == "done"

        def test_pick():
            assert pick([7], 0) == 7
            pytest.raises(IndexError, pick, [7], 1)
        """
    # In another file, named after nothing, and in another process.
    far = "import subprocess, sys\n\n\ndef test_far():\n    subprocess.run([sys.executable, '-c', {!r}], check=True)\n"
    script = "import calc; p = getattr(calc, 'parity', None); assert not p or (p(1), p(2)) == ('odd', 'even')"
    base = {"calc.py": CLAMP.format(""), "test_old.py": CASE + LOW, "test_far.py": far.format(script)}
    patch = {"calc.py": dedent(code), "test_new.py": dedent(tests)}
    row = rows(contest(repo, {"patch": patch}, base=base, search=1))["patch"]
    assert [(fact.line, fact.values["tried"], fact.values["why"]) for fact in found(row, "unchecked")] == [
        (4, "always false", "one-sided"),
        (16, "always false", "unnoticed"),
        (27, "always false", "unreached"),
    ]
    [totals] = found(row, "conditions-checked")
    assert (totals.values["changed"], totals.values["noticed"], totals.values["untried"]) == (8, 5, 0)


def test_under_unittest_with_work_inside_a_method(repo):
    bag = dedent("""

        class Bag:
            def __init__(self, items):
                self.items = {}
                for item in items:
                    self.add(item)

            def add(self, item):
                {}
        """)
    test_bag = "    def test_bag(self):\n        self.assertEqual(len(Bag(['a', 'b', 'a']).items), 2)\n"
    old = bag.format("set()", "self.items.add(item)")
    slow = bag.format("[]", "self.items += [item] * (item not in self.items)")
    base = {"calc.py": CLAMP.format("") + old, "test_calc.py": CASE + LOW + test_bag}
    rivals = {
        "tested": {"calc.py": CLAMP.format(HIGH) + slow, "test_calc.py": base["test_calc.py"] + TEST_HIGH},
        "untested": {"calc.py": CLAMP.format(HIGH) + old},
    }
    result = rows(contest(repo, rivals, base=base, search=1, test="python3 -m unittest"))
    [more] = found(result["tested"], "costs-more")
    assert more.values["input"] == "Bag(['a', 'b', 'a'])"
    assert (more.values["growth"], more.values["other_growth"]) == (90, 10)
    assert not found(result["tested"], "unchecked") and not found(result["untested"], "costs-more")
    assert [fact.values["condition"] for fact in found(result["untested"], "unchecked")] == ["x > high"]


def test_an_issue_about_speed(repo):
    def dedupe(body):
        return {"calc.py": f"def dedupe(xs):\n    return {body}\n"}

    tests = {"test_calc.py": "from calc import dedupe\n\n\ndef test_dedupe():\n    assert dedupe([1, 1]) == [1]\n"}
    base = dedupe("[x for i, x in enumerate(xs) if x not in xs[:i]]") | tests
    rivals = {
        "linear": dedupe("list(dict.fromkeys(xs))"),
        "quadratic": dedupe("[x for i, x in enumerate(xs) if xs.index(x) == i]"),
    }
    issue = "dedupe is slow\n\n```python\nresult = dedupe(list(range(2000)))\n```\n"
    result = rows(contest(repo, rivals, base=base, search=1, issue=issue))
    [less], [more] = found(result["linear"], "costs-less"), found(result["quadratic"], "costs-more")
    assert (less.values["input"], less.values["growth"], less.values["other_growth"]) == ("", 10, 100)
    assert (more.values["kind"], more.values["growth"]) == ("stays", 100)
