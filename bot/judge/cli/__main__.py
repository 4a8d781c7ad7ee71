"""`python -m judge.cli DIR` judges a problem folder; with a command first, it is `judge`."""

import sys

from judge.cli.main import COMMANDS, main

arguments = sys.argv[1:]
sys.exit(main(arguments if arguments and arguments[0] in COMMANDS else ["problem", *arguments]))
