"""Flags and output that several commands share."""

import argparse
import sys
from collections.abc import Mapping
from dataclasses import fields

from judge.answers import parse_answer
from judge.errors import InfrastructureError, InputError
from judge.files import verdict_json
from judge.prose import code
from judge.settings import OPTIONS
from judge.settings.values import boolean
from judge.types.contest import Answer
from judge.types.verdict import Verdict


def add_settings(parser: argparse.ArgumentParser, *groups: type, without: tuple[str, ...] = ()) -> None:
    """A flag for each setting in the given dataclasses."""
    for group in groups:
        for entry in fields(group):
            name = entry.name.replace("_", "-")
            if entry.metadata["spell"] and name not in without:
                switch = entry.metadata["parse"] is boolean
                parser.add_argument(
                    f"--{name}",
                    help=entry.metadata["about"].replace("%", "%%"),
                    action=argparse.BooleanOptionalAction if switch else "store",
                )


def given_settings(arguments: argparse.Namespace) -> dict[str, object]:
    """The settings that were given as flags, for `judge.settings.apply`."""
    values = {name: getattr(arguments, entry.name, None) for name, entry in OPTIONS.items()}
    return {name: str(value) for name, value in values.items() if value is not None}


def add_answers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--answer", metavar="ID=OPTION", action="append", default=[], help="answer a verdict's question"
    )


def given_answers(arguments: argparse.Namespace) -> list[Answer]:
    for text in arguments.answer:
        if text.count("=") != 1:
            raise InputError(f"{code(text)} is not of the form `ID=OPTION`. Copy both from the verdict.")
    return [Answer(*parse_answer(*text.split("="))) for text in arguments.answer]


def add_format(parser: argparse.ArgumentParser, *more: str) -> None:
    parser.add_argument("--format", type=str.lower, choices=("text", "markdown", "json", *more), default="text")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="same as --format json")


def progress(sentence: str) -> None:
    sys.stderr.write(f"{sentence}\n")


def show(verdict: Verdict, output_format: str, templates: Mapping[str, str] | None = None) -> int:
    """Print the verdict and return the exit code."""
    if output_format == "json":
        sys.stdout.write(verdict_json(verdict))
    elif output_format == "markdown":
        from judge.report.markdown import render_markdown

        sys.stdout.write(render_markdown(verdict, templates=templates))
    else:
        from judge.report.text import render_text

        sys.stdout.write(render_text(verdict))
    if verdict.min_score is None or any(row.gate for row in verdict.ranking):
        return 0
    return InfrastructureError.exit_code if verdict.base_problem else 1
