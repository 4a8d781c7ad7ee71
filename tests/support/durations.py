"""A small project with one issue, from which tests make rival patches, and a quick way to judge them."""

import argparse
import os
import sys
from pathlib import Path
from textwrap import dedent, indent
from unittest import mock

from judge.cli import branches

HEAD = '''"""Durations."""

import re

UNITS = {"h": 3600, "m": 60, "s": 1}


def label(seconds):
    """Name a length of time."""
    return "long" if seconds >= 3600 else "short"


def parse(text):
    """Return the duration in seconds."""
'''


def source(body, before="", after=""):
    """`durations.py` with this body for `parse`."""
    head = HEAD.replace("\n\ndef label", f"{dedent(before)}\n\ndef label")
    return head + indent(dedent(body).strip("\n"), "    ") + "\n" + dedent(after)


ONE_PART = r"""
match = re.fullmatch(r"(\d+)([hms])", text)
if not match:
    raise ValueError(text)
return int(match[1]) * UNITS[match[2]]
"""
FIX = r"""
if not re.fullmatch(r"(\d+[hms])+", text):
    raise ValueError(text)
return sum(int(number) * UNITS[unit] for number, unit in re.findall(r"(\d+)([hms])", text))
"""
OTHER_FIX = r"""
total, rest = 0, text
while match := re.match(r"(\d+)([hms])", rest):
    total += int(match[1]) * UNITS[match[2]]
    rest = rest[match.end() :]
if rest or not text:
    raise ValueError(text)
return total
"""
NEAR_MISS = r"""
match = re.fullmatch(r"(\d+)([hms])(?:(\d+)([hms]))?", text)
if not match:
    raise ValueError(text)
return int(match[1]) * UNITS[match[2]] + (int(match[3]) * UNITS[match[4]] if match[3] else 0)
"""
# Mends the issue, and no longer rejects words.
REGRESSION = r"""
return sum(int(number) * UNITS[unit] for number, unit in re.findall(r"(\d+)([hms])", text))
"""

IMPORTS = "import pytest\nfrom durations import label, parse\n"
REJECTS = '\n\ndef test_rejects_words():\n    with pytest.raises(ValueError):\n        parse("soon")\n'
LABEL = '\n\ndef test_label():\n    assert label(7200) == "long"\n'
HOURS = '\n\ndef test_hours():\n    assert parse("2h") == 7200\n'
SECONDS = '\n\ndef test_seconds():\n    assert parse("90s") == 90\n'
TWO_PARTS = '\n\ndef test_two_parts():\n    assert parse("1h15m") == 4500\n'
THREE_PARTS = '\n\ndef test_three_parts():\n    assert parse("1h2m3s") == 3723\n'
TESTS = IMPORTS + SECONDS + HOURS + LABEL + REJECTS
CODE, SUITE = "durations.py", "tests/test_durations.py"
BASE = {CODE: source(ONE_PART), SUITE: TESTS, "README.md": "Durations\n"}
ISSUE = '# Several units\n\n```pycon\n>>> from durations import parse\n>>> parse("1h30m")\n5400\n```\n'


def judge(repo, *words, test="pytest -q", issue=None, search=0, progress=lambda _: None):
    """`judge branches` in this process, in bubblewrap, with a gate of 70."""
    flags = ["--repo", repo.path, "--sandbox", "bubblewrap", "--min-score", "70", *(["--test", test] if test else [])]
    flags += ["--search", search]
    # The judge's own test plug-ins would triple the time that each run takes to start.
    flags += ["--env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    if issue:
        repo.path.with_name("issue.md").write_text(issue)
        flags += ["--issue-file", repo.path.with_name("issue.md")]
    parser = argparse.ArgumentParser()
    branches.configure(parser)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with mock.patch.dict(os.environ, PATH=path, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"):
        return branches.judge_branches(parser.parse_args([*map(str, flags), *map(str, words)]), progress)[0]


def rows(verdict):
    return {row.label: row for row in verdict.ranking}


def contest(repo, rivals, *flags, base=BASE, **options):
    repo.commit(base)
    for name, files in rivals.items():
        repo.branch(name, files)
    return judge(repo, *flags, *rivals, **options)
