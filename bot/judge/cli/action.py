"""`judge action`: the image's entry point."""

import argparse
import os

from judge.action.main import run_action


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Its inputs and its event come from the environment, as the Actions runner sets it."


def run(arguments: argparse.Namespace) -> int:
    return run_action(os.environ)
