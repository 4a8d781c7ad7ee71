"""`judge`: picks the command and turns failures into messages and exit codes."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from judge.errors import InfrastructureError, JudgeError
from judge.prose import code
from judge.version import __version__

# Each is a module here with `configure(parser)` and `run(arguments)`, imported only when chosen.
COMMANDS = {
    "init": "run the base alone, and say what the judge would do here",
    "branches": "judge local branches",
    "issue": "judge the pull requests for a GitHub issue",
    "action": "the GitHub Action's entry point",
    "problem": "judge the solutions in a problem folder",
    "rank": "rank a saved verdict again; runs nothing",
    "stats": "pass@k and paired comparisons",
    "leaderboard": "compare agents over many verdicts",
    "serve": "start the workbench and its API",
}
_PLANS_RUNS = ("init", "branches", "issue", "action")


def _hang_up(*_: object) -> None:
    # A closing terminal and its shell each send one, and the second must not cut the cleaning short.
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    raise KeyboardInterrupt


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="judge", description="Which of these patches should be merged, and why?")
    parser.add_argument("--version", action="version", version=f"agent-pr-judge {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, about in COMMANDS.items():
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        if argv and argv[0] == name:
            module = import_module(f"judge.cli.{name}")
            module.configure(command)
            if name in _PLANS_RUNS:
                command.add_argument("--verbose", action="store_true", help="log each run: why, what, and if cached")
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    if "verbose" in arguments and (arguments.verbose or os.environ.get("RUNNER_DEBUG") == "1"):
        import_module("judge.cli.verbose").show_debug_log()
    # Unwinding closes the sandboxes, so a cancelled judge leaves nothing behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under `nohup`
        signal.signal(signal.SIGHUP, _hang_up)
    try:
        return int(arguments.run(arguments))
    except JudgeError as error:
        print(f"judge: {error}", file=sys.stderr)
        return error.exit_code
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        print(f"judge: The system refused an operation: {code(str(error), 300)}.", file=sys.stderr)
        return InfrastructureError.exit_code
    except KeyboardInterrupt:
        print("judge: Cancelled.", file=sys.stderr)
        return 128 + signal.SIGINT


def run(argv: Sequence[str] | None = None) -> None:
    # Verdicts are UTF-8 in any locale, and a name that is not must not cost one.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    sys.exit(main(sys.argv[1:] if argv is None else argv))
