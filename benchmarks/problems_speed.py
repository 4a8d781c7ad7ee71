"""Judging 20 solutions on 200 cases, against launching one interpreter for each case."""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOLUTIONS, CASES, TARGET = 20, 200, 10
APPROACHES = (
    """def count_pairs(values, total):
    seen, pairs = {}, 0
    for value in values:
        pairs += seen.get(total - value, 0)
        seen[value] = seen.get(value, 0) + 1
    return pairs
""",
    """def count_pairs(values, total):
    return sum(values[i] + values[j] == total for i in range(len(values)) for j in range(i))
""",
    """def count_pairs(values, total):
    return sum(values[:index].count(total - value) for index, value in enumerate(values))
""",
    """from bisect import bisect_left, bisect_right
def count_pairs(values, total):
    values.sort()
    wanted = enumerate(total - value for value in values)
    return sum(bisect_right(values, value, 0, i) - bisect_left(values, value, 0, i) for i, value in wanted)
""",
)
LAUNCH = "import json, sys; exec(open(sys.argv[1]).read()); print(json.dumps(count_pairs(*json.loads(sys.argv[2]))))"


def write_folder(folder):
    chance = random.Random(0)
    cases = []
    for number in range(CASES):
        values, total = [chance.randint(-20, 20) for _ in range(chance.randint(0, 30))], chance.randint(-10, 10)
        expected = sum(a + b == total for index, a in enumerate(values) for b in values[:index])
        cases.append({"name": f"case-{number}", "input": [values, total], "expected": expected})
    (folder / "cases.json").write_text(json.dumps(cases))
    (folder / "problem.json").write_text(json.dumps({"entrypoint": "count_pairs", "reference_complexity": "O(n)"}))
    (folder / "solutions").mkdir()
    for number in range(SOLUTIONS):
        source = f"ATTEMPT = {number}\n{APPROACHES[number % len(APPROACHES)]}"
        (folder / "solutions" / f"attempt_{number}.py").write_text(source)
    return cases


def timed(commands):
    """Wall-clock seconds, CPU seconds, and the last command's output."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, used = time.perf_counter(), cpu()
    outputs = [subprocess.run(command, capture_output=True, check=True).stdout for command in commands]
    return time.perf_counter() - start, cpu() - used, outputs[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launches", type=int, default=1000, help="how many of the 4,000 launches to time")
    launches = min(parser.parse_args().launches, SOLUTIONS * CASES)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = write_folder(folder)
        wall, cpu, output = timed([[sys.executable, "-m", "judge.cli", name, "--json"]])
        runs = [(path, case) for case in cases for path in sorted(folder.glob("solutions/*"))]
        sample = timed(
            [sys.executable, "-c", LAUNCH, path, json.dumps(case["input"])] for path, case in runs[:launches]
        )
    rows = json.loads(output)["ranking"]
    measured = sum(row["dimensions"]["complexity"]["rationale"].startswith("Measured") for row in rows)
    if measured != SOLUTIONS or any(row["tests_passed"] != CASES for row in rows):
        sys.exit("Not every solution passed and was measured, so the time would mean nothing.")
    launched_wall, launched_cpu = (seconds * len(runs) / launches for seconds in sample[:2])
    print(f"| {SOLUTIONS} solutions × {CASES} cases | Seconds | CPU seconds |\n|---|--:|--:|")
    print(f"| One launch a case, in turn (scaled from {launches:,}) | {launched_wall:.1f} | {launched_cpu:.1f} |")
    print(f"| `judge problem`, with sandbox, analysis and measurement | {wall:.1f} | {cpu:.1f} |")
    print(f"| Times faster (target: {TARGET}, in seconds) | {launched_wall / wall:.1f} | {launched_cpu / cpu:.1f} |")
    return 0 if launched_wall >= TARGET * wall else 1


if __name__ == "__main__":
    sys.exit(main())
