"""Where rivals differ: values, questions and answers, new crashes, outdated tests, and what is handed over."""

import re
import subprocess
import sys

import pytest

from judge.analysis.junit import read_cases
from judge.errors import InputError
from judge.report.markdown import render_markdown
from judge.report.text import render_text
from judge.types.runs import Outcome
from tests.support.durations import contest, judge, rows
from tests.support.repos import Repo

IMPORT = "from money import show\n"
TESTS = IMPORT + '\n\ndef test_whole():\n    assert show(200) == "2.00"\n'
BASE = {"money.py": 'def show(cents):\n    return f"{cents // 100}.00"\n', "test_money.py": TESTS}
FLOOR = 'def show(cents):\n    return f"{cents // 100}.{cents % 100:02}"\n'
DIVMOD = 'def show(cents):\n    whole, rest = divmod(cents, 100)\n    return f"{whole}.{rest:02}"\n'
FLOAT = 'def show(cents):\n    return format(cents / 100, ".2f")\n'


def case(name, cents, shown):
    return f'\n\ndef test_{name}():\n    assert show({cents}) == "{shown}"\n'


def ids(row):
    return {fact.id for fact in row.facts}


def passing_by_hand(repo, branch, patch):
    """The ids of the tests that pass on a branch once the patch is applied."""
    clone = repo.path.with_name("by-hand")
    subprocess.run(["rm", "-rf", clone], check=True)
    repo.git("clone", "-q", "-b", branch, ".", clone)
    subprocess.run(["git", "apply"], input=patch, text=True, cwd=clone, check=True)
    command = [sys.executable, "-m", "pytest", "-q", "--junitxml=report.xml"]
    subprocess.run(command, cwd=clone, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, capture_output=True, check=False)
    return {each.id for each in read_cases([(clone / "report.xml").read_bytes()]) if each.outcome is Outcome.PASSED}


class Money:
    """Two rivals share a mistake with negative amounts, which no test shows."""

    def __init__(self, folder):
        self.repo, self.cache = Repo(folder / "repo"), folder / "cache"
        self.repo.commit(BASE)
        self.repo.branch("floor", {"money.py": FLOOR, "test_money.py": TESTS + case("cents", 150, "1.50")})
        self.repo.branch("divmod", {"money.py": DIVMOD})
        self.repo.branch("float", {"money.py": FLOAT})
        self.first = self.judge()
        (self.question,) = self.first.questions

    def judge(self, *flags, labels=("floor", "divmod", "float"), **options):
        return judge(self.repo, "--cache-dir", self.cache, *flags, *labels, search=8, **options)

    def answer(self, word):
        option = next((each.id for each in self.question.options if word in each.candidates), word)
        return "--answer", f"{self.question.id}={option}"


@pytest.fixture(scope="module")
def money(tmp_path_factory):
    return Money(tmp_path_factory.mktemp("money"))


def test_the_search_finds_the_input_and_the_verdict_asks_about_it(money):
    assert "`show(-150)`" in money.question.text
    assert {o.outcome: o.candidates for o in money.question.options} == {
        "`'-2.50'`": ("divmod", "floor"),
        "`'-1.50'`": ("float",),
        "`'-2.00'`, as on the base": (),
    }
    assert (money.first.recommended, money.first.confidence) == ("floor", "likely")
    assert all(row.gate for row in money.first.ranking)
    for report in (render_markdown(money.first), render_text(money.first)):
        assert all(text in report for text in ("show(-150)", "'-2.50'", f"--answer {money.question.id}="))


def test_each_options_test_passes_with_just_that_outcome(money):
    for option in money.question.options:
        passers = [
            label
            for label in ("divmod", "float")
            if set(option.tests) <= passing_by_hand(money.repo, label, option.patch)
        ]
        assert option.tests and passers == [label for label in option.candidates if label != "floor"]


def test_an_answer_ranks_again_from_the_cache_and_hands_its_test_over(money):
    ran = []
    verdict = money.judge(*money.answer("float"), progress=ran.append)
    assert (verdict.best, verdict.recommended, verdict.confidence) == ("float", "float", "proven")
    assert money.question.id not in [each.id for each in verdict.questions]
    assert [row.label for row in verdict.ranking if row.gate] == ["float"]
    assert "fails-answer" in ids(rows(verdict)["floor"]) and "'-1.50'" in rows(verdict)["floor"].feedback
    assert all("spare tests" in line for line in ran)
    assert len(verdict.spare_tests.tests) == 2
    assert set(verdict.spare_tests.tests) <= passing_by_hand(money.repo, "float", verdict.spare_tests.patch)


def test_either_and_none_are_answers(money):
    either, none = money.judge(*money.answer("either")), money.judge(*money.answer("none"))
    assert (either.recommended, either.questions) == ("floor", ()) and all(row.gate for row in either.ranking)
    assert (none.recommended, none.best) == (None, "floor") and not any(row.gate for row in none.ranking)


def test_an_answer_outlives_a_push_that_ends_the_difference(money):
    money.repo.branch("pushed", {"money.py": FLOOR.replace("cents % 100", "cents - cents // 100 * 100")}, start="float")
    verdict = money.judge(*money.answer("float"), labels=("floor", "pushed"))
    assert all("fails-answer" in ids(row) for row in verdict.ranking)


def test_an_answer_whose_test_is_gone_is_named(money):
    verdict = money.judge(*money.answer("float"), labels=("divmod", "float"))
    assert "answer-lapsed" in {fact.id for fact in verdict.facts} and money.question.id in verdict.warnings[0]


@pytest.mark.parametrize("answer", ["1=a", "{}=z", "{}", "{}=", "{}=a=b"])
def test_a_mistyped_answer_is_refused(money, answer):
    with pytest.raises(InputError, match="Copy"):
        money.judge("--answer", answer.format(money.question.id))


def test_a_shared_crash_waits_and_litter_loses_to_its_clean_twin(repo):
    crash = 'def show(cents):\n    return f"{cents // 100}.{str(cents)[-2]}{str(cents)[-1]}"\n'
    tests = TESTS + case("cents", 150, "1.50")
    sound = {"money.py": FLOOR, "test_money.py": tests + case("zero", 0, "0.00")}
    litter = {"money.py": FLOOR.replace("    return", '    print("DEBUG")\n    return'), "FIX_SUMMARY.md": "Done.\n"}
    rivals = {
        "crash": {"money.py": crash, "test_money.py": tests},
        "same-crash": {"money.py": crash.replace("str(cents)", "repr(cents)")},
        "messy": sound | litter,
        "sound": sound,
    }
    verdict = contest(repo, rivals, base=BASE)
    assert [(row.label, row.gate_state) for row in verdict.ranking] == [
        *[("sound", "success"), ("messy", "success"), ("crash", "pending"), ("same-crash", "pending")]
    ]
    assert rows(verdict)["sound"].summary == "Passes its own `test_zero`, unlike 2 rivals"
    assert rows(verdict)["messy"].change.litter == ("FIX_SUMMARY.md", "money.py:2")
    assert verdict.inputs[0].outcomes["crash"] == "raises `IndexError` at `money.py:2`"
    note = rows(verdict)["crash"].feedback
    assert all(text in note for text in ("def test_zero():", "'0.00'", "IndexError", "pytest test_money.py::test_zero"))
    unfolded = re.sub(r"(?s)<details>.*?</details>", "fold", render_markdown(verdict))
    assert "show(0)" in unfolded and len(list(filter(None, unfolded.split("\n")))) <= 30


def test_a_lone_candidates_crash_on_a_varied_input_is_shown_and_makes_the_gate_wait(repo):
    crash = 'def show(cents):\n    return f"{cents // 100}.{str(cents)[-2]}{str(cents)[-1]}"\n'
    verdict = contest(repo, {"lone": {"money.py": crash}}, base=BASE, search=4)
    (row,) = verdict.ranking
    assert row.gate_state == "pending" and "new-crash" in ids(row) and "`show(0)`" in verdict.questions[0].text
    assert re.search(r"The search tried \d varied inputs", render_markdown(verdict))


def test_where_the_issue_changes_a_tested_behaviour_the_half_fix_does_not_win(repo):
    base = BASE | {"test_money.py": TESTS + case("rounds", 150, "1.00")}
    half = BASE["money.py"].replace("    return", '    if cents < 100:\n        return f"0.{cents:02}"\n    return')
    rivals = {
        "half": {"money.py": half, "test_money.py": base["test_money.py"] + case("small", 50, "0.50")},
        "whole": {"money.py": FLOOR},
        "other": {"money.py": FLOAT},
    }
    verdict = contest(repo, rivals, base=base)
    assert (verdict.recommended, rows(verdict)[verdict.best].standing) == (None, "failing")
    assert "keeps-outdated-test" in ids(rows(verdict)["half"])
    stands, changes = verdict.questions[0].options
    assert (stands.patch, stands.tests, stands.candidates) == (None, ("test_money::test_rounds",), ("half",))
    assert set(changes.tests) <= passing_by_hand(repo, "whole", changes.patch)
    assert "update the test and keep your fix" in rows(verdict)["whole"].feedback
    assert (verdict.inputs[0].wanted, verdict.inputs[0].as_wanted) == ("a change, it seems", ())
    assert judge(repo, "--answer", f"{verdict.questions[0].id}=a", *rivals).recommended == "half"


def test_the_value_under_its_own_heading_is_the_wanted_one_and_proof_can_be_required(repo):
    issue = "Cents\n\n### What did you do?\n\n```pycon\n>>> show(105)\n'1.00'\n```\n\n### Expected\n\n`'1.05'`\n"
    rivals = {
        "wrong": {"money.py": FLOOR.replace(":02", ":0<2")},
        "noop": {"money.py": "# Cents.\n" + BASE["money.py"]},
    }
    rivals["right"] = {"money.py": FLOOR.replace("    return", '    print("DEBUG")\n    return')}
    verdict = contest(repo, rivals, base=BASE, issue=issue)
    assert [row.label for row in verdict.ranking if row.gate] == ["right"] and not verdict.questions
    assert (verdict.inputs[0].wanted, verdict.inputs[0].outcomes["wrong"]) == ("`'1.05'`", "`'1.50'`")
    for label in ("wrong", "noop"):
        (row,) = judge(repo, "--require-proof", label, issue=issue).ranking
        assert row.gate_state == "failure" and row.composite < 70
    (row,) = judge(repo, "--require-proof", "right", issue="Cents are lost").ranking
    assert row.gate_cause.id == "no-proof"


def test_the_expected_value_is_not_asked_of_another_example(repo):
    issue = "Cents\n\n```pycon\n>>> show(105)\n'1.00'\n```\n\n### Expected\n\n`'1.05'`\n\n### Also\n\n`show(250)`\n"
    verdict = contest(repo, {"right": {"money.py": FLOOR}}, base=BASE, issue=issue)
    assert verdict.ranking[0].gate and "250" not in verdict.ranking[0].feedback
    assert not [row for row in verdict.inputs if "250" in row.input and row.wanted]


@pytest.mark.toolchain
def test_javascript_has_examples_values_and_a_search(repo):
    tests = "import test from 'node:test';\nimport assert from 'node:assert';\nimport {half} from './half.js';\n"
    tests += "test('even', () => { assert.equal(half(4), 2); });\n"
    base = {"package.json": '{"type": "module", "scripts": {"test": "node --test"}}', "half.test.js": tests}
    base["half.js"] = "export const half = (n) => Math.floor(n / 2);\n"
    odd = "test('odd', () => { assert.equal(half(5), 2.5); });\n"
    rivals = {
        "exact": {"half.js": "export const half = (n) => n / 2;\n"},
        "positive": {"half.js": "export const half = (n) => Math.abs(n) / 2;\n", "half.test.js": tests + odd},
        "rounds": {"half.js": "export const half = (n) => Math.round(n / 2);\n"},
    }
    issue = "Odd numbers\n\n```js\nhalf(3) //=> 1, expected 1.5\n```\n"
    verdict = contest(repo, rivals, base=base, test="", issue=issue, search=4)
    assert "misses-example" in ids(rows(verdict)["rounds"])
    assert {row.input: row.outcomes["rounds"] for row in verdict.inputs}.items() >= {
        "`half(3)`": "`2`",
        "`half(5)`": "`3`",
    }.items()
    question = next(each for each in verdict.questions if "`half(-" in each.text)
    option = next(each for each in question.options if "exact" in each.candidates)
    answered = judge(repo, "--answer", f"{question.id}={option.id}", *rivals, test="", issue=issue, search=4)
    assert answered.recommended == "exact" and "+test('odd'" in answered.spare_tests.patch


def test_an_old_raise_is_meant_only_where_its_guard_is_rewritten(repo):
    old = "def show(cents):\n    least = 0\n    if cents < least:\n        raise ValueError(cents)\n    return '2.00'\n"
    rivals = {"guard": {"money.py": old.replace("<", "<=")}, "afar": {"money.py": old.replace("= 0", "= 1")}}
    found = rows(contest(repo, rivals, base=BASE | {"money.py": old}, search=4))
    assert "new-crash" in ids(found["afar"]) - ids(found["guard"])
