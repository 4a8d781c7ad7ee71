"""Does what `request.json` asks, and writes a line of JSON for each result to `$JUDGE_OUT/measured.jsonl`."""

from __future__ import annotations

import json
import os
import re
import sys
from pathlib import Path
from typing import Any, Sequence

from .costs import costs
from .mutants import Mutation
from .suite import Runner, Test

MOST_LIKELY = 200


def _function_of(test: Test) -> str:
    return test.name.partition("[")[0]


def _likely(tests: Sequence[Test], new: Sequence[Test], functions: Sequence[str]) -> list[Test]:
    """The new tests, then those that are named after a changed function or its class."""
    words = [re.sub(r"[\W_]", "", name).lower() for name in functions if not name.startswith("__")]
    names = {test.id: f"{re.split(r'[:./]', test.group)[-1]} {_function_of(test)}" for test in tests}
    named = [test for word in words for test in tests if word and word in names[test.id].replace("_", "").lower()]
    return list({test.id: test for test in (*new, *named)}.values())[:MOST_LIKELY]


def measure(tests: Sequence[Test], run: Runner, uncollected: int = 0) -> None:
    if not os.environ.pop("JUDGE_MEASURE", ""):  # a test has started a runner of its own
        return
    sys.settrace(None)
    request = json.loads(Path(__file__).with_name("request.json").read_text("utf-8"))
    new = [test for test in tests if _function_of(test) in request["new_tests"].get(test.path, ())]
    likely = _likely(tests, new, request["names"])
    first = {test.id for test in likely}
    others = sorted((test for test in tests if test.id not in first), key=lambda test: test.path not in request["near"])

    def record(entry: dict[str, Any]) -> None:
        with Path(os.environ["JUDGE_OUT"], "measured.jsonl").open("a") as file:
            file.write(json.dumps(entry) + "\n")

    if request["mutants"]:
        record(
            {
                **Mutation(request["mutants"], request["sources"], run).carry_out(likely, others),
                "uncollected": uncollected,
            }
        )
    for reading in costs(request, likely, others, {test.id for test in new}, run):
        record(reading)
