"""`python -m judge.cli DIR` judges a problem folder; with a command first, it is `judge`."""

import sys

from judge.cli.main import COMMANDS, run

arguments = sys.argv[1:]
run(arguments if arguments and arguments[0] in COMMANDS else ["problem", *arguments])
