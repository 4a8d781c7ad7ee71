"""With no settings, what turns the workflow's test job red does not pass, and what keeps it green does."""

from tests.support.repos import PYTEST, run_judge

WORKFLOW = ".github/workflows/ci.yml"
CI = """
on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    env: {CURRENCY: EUR, KEY: "${{ secrets.KEY }}"}
    steps:
      - run: "! grep TODO shop.py"
      - run: python -m pytest
      - run: curl -T report.xml "$SERVER"
"""
SHOP = 'import os\n\n\ndef price(n):\n    return f"{n} " + os.environ["CURRENCY"]\n'
TEST = 'from shop import price\n\n\ndef test_price():\n    assert price(3) == "3 EUR"\n'
READY = "python3 -m pytest --version"  # a set-up that needs no network


def test_the_jobs_variables_and_steps_decide(repo):
    repo.commit({WORKFLOW: CI, "shop.py": SHOP, "test_shop.py": TEST})
    repo.branch("breaks", {"shop.py": SHOP.replace("{n} ", "{n}")})
    repo.branch("untidy", {"shop.py": SHOP + "# TODO\n"})
    needs_rate = "import os\n\n\ndef test_rate():\n    assert os.environ['RATE'] == '2'\n"
    repo.branch("configures", {WORKFLOW: CI.replace("EUR,", "EUR, RATE: 2,"), "test_rate.py": needs_rate})
    verdict = repo.verdict("breaks", "untidy", "configures", "--setup", READY)
    found = {label: {fact["id"] for fact in row["facts"]} for label, row in verdict["rows"].items()}
    assert verdict["rows"]["breaks"]["standing"] == "failing" and "step-fails" in found["untidy"]
    assert verdict["rows"]["configures"]["standing"] == "eligible" and "fails-own-test" not in found["configures"]


def test_source_that_a_linter_names_is_still_under_test(repo):
    repo.commit(
        {"checker.py": "A = 1\n", "test_it.py": "import checker\n\n\ndef test_a():\n    assert checker.A == 1\n"}
    )
    repo.branch("breaks", {"checker.py": "A = 2\n"})
    row = repo.verdict("breaks", "--test", f"ruff check checker.py && {PYTEST}")["rows"]["breaks"]
    assert row["standing"] == "failing" and "Breaks `test_a`" in row["summary"]


def test_init_lists_what_it_does_not_follow(repo):
    repo.commit({WORKFLOW: CI, "shop.py": SHOP, "test_shop.py": TEST})
    said = " ".join(run_judge("init", "--setup", READY, cwd=repo.path).stdout.split())
    assert "Env: CURRENCY=EUR" in said and "1 passed, 0 failed" in said
    assert 'only GitHub knows: $KEY and curl -T report.xml "$SERVER"' in said


def test_the_tests_get_no_package_of_the_judges_and_no_fixed_hash_seed(repo):
    test = "import sys\nimport shop\n\n\ndef test_seed():\n    assert sys.flags.hash_randomization\n"
    repo.commit({"shop.py": "A = 1\n", "test_shop.py": test})
    repo.branch("undeclared", {"shop.py": "import yaml\n\nA = yaml.safe_load('1')\n"})
    row = repo.verdict("undeclared")["rows"]["undeclared"]
    assert row["standing"] == "failing" and "No module named 'yaml'" in str(row["facts"])
