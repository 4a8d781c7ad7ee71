"""The judge's own time and memory beside the time spent in tests, on real contests, one run at a time."""

import argparse
from statistics import median

from contests import add_arguments, command_line, materialise, read_contests, search_path
from measure import judge


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--every", metavar="N", type=int, default=1, help="take every Nth contest")
    arguments = parser.parse_args()
    print("| Contest | Candidates | Runs | In tests, s | The judge's own, s | … a candidate | Peak, MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    overheads, peaks = [], []
    for contest in read_contests(arguments)[:: arguments.every]:
        made = materialise(arguments, contest["id"])
        run = judge("--jobs", 1, *command_line(made), path=search_path(made))
        own, candidates = run.seconds - run.in_tests, len(made["branches"])
        overheads.append(own / candidates)
        peaks.append(run.megabytes)
        figures = f"{run.runs} | {run.in_tests:.1f} | {own:.1f} | {overheads[-1]:.2f} | {run.megabytes:.0f}"
        print(f"| {contest['id']} | {candidates} | {figures} |", flush=True)
    print(f"\nA candidate: median {median(overheads):.2f} s, most {max(overheads):.2f} s (target: under 2 s).")
    print(f"Peak memory: at most {max(peaks):.0f} MB (target: under 300 MB).")


if __name__ == "__main__":
    main()
