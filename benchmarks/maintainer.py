"""A simulated maintainer: runs a question's tests on upstream's fix, and answers with the option that passes."""

import argparse
import json

from by_hand import passing_tests
from contests import materialise
from judge.types.runs import digest
from judge.types.verdict import Question


def answer(arguments: argparse.Namespace, contest: dict, question: Question) -> str:
    """Where no test passes, the answer is the one outcome that has no test, or else `none`."""
    saved = arguments.work / "answers" / f"{contest['id']}.json"
    known = json.loads(saved.read_bytes()) if saved.exists() else {}
    for option in (option for option in question.options if option.tests):
        if (key := digest(option.patch, option.tests)) not in known:
            made = materialise(arguments, contest["id"])
            known[key] = passing_tests(made, "main", option.patch, fix=contest["gold_patch"]).issuperset(option.tests)
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_text(json.dumps(known))
        if known[key]:
            return option.id
    untested = [option.id for option in question.options if not option.tests]
    return untested[0] if len(untested) == 1 else "none"
