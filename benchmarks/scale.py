"""Many rivals, a long diff and a long report, each beside a tenth of the size."""

import tempfile
from pathlib import Path

from measure import PYTEST, Measured, commit, judge

CODE = "def value():\n    return 1\n"
TEST = "from module import value\n\n\ndef test_value():\n    assert value() > 0\n"
REPORTER = """import os, sys
cases = "".join(f'<testcase classname="suite.part{n // 100}" name="test_{n}"/>' for n in range(int(sys.argv[1])))
open(os.environ["JUNIT_XML"], "w").write(f"<testsuite>{cases}</testsuite>")
"""


def rivals(repo: Path, size: int) -> Measured:
    commit(repo, "main", {"module.py": CODE, "test_module.py": TEST})
    for number in range(size):
        test = f"{TEST}\n\ndef test_{number}():\n    assert value() > 1\n"
        commit(repo, f"rival-{number}", {"module.py": CODE.replace("1", str(number + 2)), "test_module.py": test})
    return judge("--repo", repo, *PYTEST, *(f"rival-{number}" for number in range(size)))


def diff(repo: Path, size: int) -> Measured:
    commit(repo, "main", {"module.py": CODE, "test_module.py": TEST})
    function = 'def scale_{0}(x):\n    """Scale."""\n    return x * {0} if x else 0\n\n\n'
    files = {
        f"parts/part_{n}.py": "".join(function.format(n * 200 + i) for i in range(200)) for n in range(size // 1000)
    }
    commit(repo, "long", files)
    return judge("--repo", repo, *PYTEST, "long")


def report(repo: Path, size: int) -> Measured:
    commit(repo, "main", {"module.py": CODE, "report.py": REPORTER})
    commit(repo, "rival", {"module.py": CODE.replace("1", "2")})
    return judge("--repo", repo, "--test", f"python report.py {size}", "rival")


def main() -> None:
    print("| Input | Seconds | At a tenth | Ratio | Peak, MB |\n|---|--:|--:|--:|--:|")
    for build, size, name in ((rivals, 50, "rivals"), (diff, 100_000, "diff lines"), (report, 100_000, "tests")):
        with tempfile.TemporaryDirectory() as scratch:
            small, large = build(Path(scratch, "small"), size // 10), build(Path(scratch, "large"), size)
        if not large.verdict["recommended"]:
            raise SystemExit(f"Not judged: {large.verdict['justification']}")
        figures = f"{large.seconds:.1f} | {small.seconds:.1f} | {large.seconds / small.seconds:.1f}"
        print(f"| {size:,} {name} | {figures} | {large.megabytes:.0f} |", flush=True)
    print("\nTargets: a ratio of about 10 or less, and under 1,024 MB.")


if __name__ == "__main__":
    main()
