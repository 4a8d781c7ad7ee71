"""Applies each contest's spare tests to its winner's branch with git, and runs them by hand."""

import argparse

from by_hand import passing_tests
from contests import add_arguments, evidence_of, materialise, read_contests


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    arguments = parser.parse_args()
    passes, tests = [], 0
    for contest in read_contests(arguments):
        for spare in evidence_of(arguments, contest["id"], regather=False).spare_tests:
            passed = passing_tests(materialise(arguments, contest["id"]), spare.candidate, spare.patch)
            if missing := sorted(set(spare.tests) - passed):
                print(f"{contest['id']}, on {spare.candidate}: these do not pass: {', '.join(missing)}", flush=True)
            passes.append(not missing)
            tests += len(spare.tests)
    print(f"{sum(passes)} of {len(passes)} patches apply and pass. They hold {tests} tests.")


if __name__ == "__main__":
    main()
