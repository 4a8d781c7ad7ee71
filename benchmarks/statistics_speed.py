"""The paired bootstrap beside SciPy's, and a leaderboard of 5,000 verdicts. Each runs as a process of its own."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from judge.files import verdict_json
from judge.types.contest import Origin, Subject
from judge.types.verdict import DIMENSIONS, Row, Score, Standing, Verdict

TASKS = RESAMPLES = 10_000
VERDICTS, AGENTS, RIVALS = 5000, 10, 5
JUDGE = [sys.executable, "-c", "from judge.cli.main import run; run()"]
SCIPY = f"""
import json, sys
import numpy as np
from scipy import stats
outcomes = json.load(open(sys.argv[1]))
result = stats.bootstrap(
    (np.array(outcomes["a"], np.int8), np.array(outcomes["b"], np.int8)), lambda a, b, axis: (a - b).mean(axis=axis),
    paired=True, method="percentile", n_resamples={RESAMPLES}, batch=100,
)
print(json.dumps(dict(zip(("ci_low", "ci_high"), result.confidence_interval))))
"""


def measure(*command):
    """The JSON that a command prints, its seconds, its CPU seconds and its peak in MB."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return json.loads(output), time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def verdict(issue, generator):
    reason = "`tests/test_parser.py::test_negative_duration` fails on the base and passes here"
    rows = tuple(
        Row(
            label=f"#{10 * issue + rank}",
            rank=rank,
            standing=Standing.ELIGIBLE if rank < RIVALS else Standing.FAILING,
            composite=100 - 5 * rank,
            dimensions=dict.fromkeys(DIMENSIONS, Score(4, reason)),
            behaviour=tuple(f"tests/test_parser.py::test_case_{case}" for case in range(10)),
            origin=Origin(number=10 * issue + rank, author=f"agent-{generator.randrange(AGENTS)}"),
        )
        for rank in range(1, RIVALS + 1)
    )
    subject = Subject(kind="issue", repository="example/project", issue=issue)
    return Verdict(
        problem="A bug", scoring="weighted", recommended=rows[0].label, justification="", ranking=rows, subject=subject
    )


def main():
    generator = random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        outcomes, saved = Path(name, "outcomes.json"), Path(name, "verdicts")
        outcomes.write_text(json.dumps({side: [generator.random() < 0.5 for _ in range(TASKS)] for side in "ab"}))
        saved.mkdir()
        for issue in range(VERDICTS):
            (saved / f"{issue}.json").write_text(verdict_json(verdict(issue, generator)), encoding="utf-8")
        ours, *our_cost = measure(*JUDGE, "stats", "compare", outcomes, "--resamples", str(RESAMPLES), "--json")
        theirs, *their_cost = measure(sys.executable, "-c", SCIPY, outcomes)
        board, *board_cost = measure(*JUDGE, "leaderboard", saved, "--json")
    assert all(abs(ours[end] - theirs[end]) < 0.002 for end in theirs), (ours, theirs)
    assert board["contests"] == VERDICTS

    print("| Case, start-up included | Target | Time | CPU time | Peak memory |\n|---|---|--:|--:|--:|")
    for case, target, (seconds, cpu, peak) in (
        (f"`judge stats compare`, {TASKS:,} tasks × {RESAMPLES:,} resamples", "1 s, 200 MB, ahead of SciPy", our_cost),
        ("`scipy.stats.bootstrap` on the same, in batches of 100", "", their_cost),
        (f"`judge leaderboard`, {VERDICTS:,} verdicts of {RIVALS} rivals, {AGENTS} agents", "5 s", board_cost),
    ):
        print(f"| {case} | {target} | {seconds:.2f} s | {cpu:.2f} s | {peak:.0f} MB |")


if __name__ == "__main__":
    main()
