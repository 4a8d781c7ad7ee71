"""How often the measured class of a textbook function is right, with none declared, beside a busy loop."""

import argparse
import copy
import json
import resource
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from judge.problems.growth.series import Inputs
from judge.problems.judging import python_sandbox
from judge.problems.ladder import Tier, parse_tier
from judge.problems.running import Runner
from judge.problems.types import CASE_SECONDS, Case, Solution
from judge.settings import Settings

TEXTBOOK = Path(__file__).parent / "textbook"


@dataclass(frozen=True)
class Function:
    name: str
    tier: Tier
    source: str
    cases: list[Case]


def read_functions(path):
    for section in path.read_text().split("\n## ")[1:]:
        heading, source = section.split("\n", 1)
        name, tier, inputs = heading.split(" | ")
        module = {}
        exec(source, module)
        cases = [
            Case(name=f"case-{number}", arguments=arguments, expected=module[name](*copy.deepcopy(arguments)))
            for number, arguments in enumerate(json.loads(inputs))
        ]
        yield Function(name, parse_tier(tier), source, cases)


def measure(runner, function):
    solution = Solution(label=function.name, file=f"{function.name}.py", source=function.source)
    return runner.run(solution, function.name, function.cases, Inputs(function.cases)).growth


def grade(function, growth):
    return "could not tell" if growth.tier is None else "right" if growth.tier == function.tier else "wrong"


def report(runner, name, runs):
    """Print one row, and say whether every run met the target."""
    functions = list(read_functions(TEXTBOOK / f"{name}.txt"))
    results = [[measure(runner, function) for function in functions] for _ in range(runs)]
    tallies = [Counter(map(grade, functions, run)) for run in results]
    met = sum(tally["right"] >= 0.9 * len(functions) and not tally["wrong"] for tally in tallies)
    worst = min(tallies, key=lambda tally: (-tally["wrong"], tally["right"]))
    print(
        f"| {name} | {len(functions)} | {worst['right']} ({worst['right'] / len(functions):.0%}) "
        f"| {worst['could not tell']} | {worst['wrong']} | {met} of {runs} "
        f"| {'yes' if all(run == results[0] for run in results) else 'no'} |"
    )
    for function, growth in zip(functions, results[tallies.index(worst)], strict=True):
        if grade(function, growth) != "right":
            found = "could not tell" if growth.tier is None else growth.tier
            print(f"{name}: {function.name} is {function.tier}; {found}: {growth.evidence}", file=sys.stderr)
    return met == runs


def main():
    sets = sorted(path.stem for path in TEXTBOOK.glob("*.txt"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--set", choices=sets, action="append", help="by default, all")
    parser.add_argument("--no-busy-loop", action="store_true")
    arguments = parser.parse_args()
    busy = subprocess.Popen([sys.executable, "-c", "" if arguments.no_busy_loop else "while True: pass"])
    print("Target: at least 90% right and none wrong, in every run. The figures are the worst run's.\n")
    print("| Set | Functions | Right | Could not tell | Wrong | Runs on target | Runs identical |")
    print("|---|--:|--:|--:|--:|--:|---|")
    try:
        with python_sandbox(Settings(), [], trusted=True) as sandbox:
            runner = Runner(sandbox, CASE_SECONDS)
            met = [report(runner, name, arguments.runs) for name in arguments.set or sets]
        used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
        print(f"\nCPU seconds for one run: {sum(part.ru_utime + part.ru_stime for part in used) / arguments.runs:.1f}")
    finally:
        busy.kill()
        busy.wait()
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
