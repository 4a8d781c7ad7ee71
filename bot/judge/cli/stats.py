"""`judge stats`: pass@k and paired comparisons."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from judge.cli.options import add_format
from judge.errors import InputError
from judge.files import MEGABYTE, read_text
from judge.prose import code
from judge.report import escaping
from judge.stats.bootstrap import DEFAULT_CONFIDENCE, DEFAULT_RESAMPLES, compare
from judge.stats.passing import Task, mean_pass_at_k
from judge.stats.reading import read_outcomes, read_tasks
from judge.stats.receipt import Receipt
from judge.stats.sentences import describe_comparison, describe_pass_at_k

MAX_FILE_BYTES = 32 * MEGABYTE
SAVE_AS_CSV = "In Excel, use Save As and choose the format CSV UTF-8. Save JSON as UTF-8."


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="STATISTIC", dest="statistic")
    about = "the chance that one of k samples is correct, for one task or averaged over a file of tasks"
    passing = commands.add_parser("pass-at-k", help=about, description=about, allow_abbrev=False)
    passing.add_argument("file", nargs="?", type=Path, metavar="FILE", help="JSON or CSV, with samples and correct")
    passing.add_argument("--samples", type=int, metavar="N", help="how many samples one task has")
    passing.add_argument("--correct", type=int, metavar="C", help="how many of them are correct")
    passing.add_argument("--k", type=int, required=True, help="how many are drawn")
    add_format(passing)

    about = "compare two systems' outcomes on the same tasks"
    paired = commands.add_parser("compare", help=about, description=about, allow_abbrev=False)
    paired.add_argument("file", type=Path, metavar="FILE", help='{"a": [true, ...], "b": [false, ...]}, or CSV')
    paired.add_argument("--columns", nargs=2, metavar=("A", "B"), help="the two systems, where the file has more")
    paired.add_argument("--seed", type=int, default=0, metavar="S", help="default: %(default)s")
    paired.add_argument("--resamples", type=int, default=DEFAULT_RESAMPLES, metavar="R", help="default: %(default)s")
    paired.add_argument(
        "--confidence", type=float, default=DEFAULT_CONFIDENCE, metavar="C", help="default: %(default)s"
    )
    add_format(paired)


def run(arguments: argparse.Namespace) -> int:
    receipt, sentences = _compare(arguments) if arguments.statistic == "compare" else _pass_at_k(arguments)
    if arguments.format == "json":
        print(msgspec.json.format(msgspec.json.encode(receipt)).decode())
    elif arguments.format == "markdown":
        print(*(escaping.markdown(sentence, in_table=False) for sentence in sentences), sep="\n\n")
    else:
        print(*map(escaping.plain, sentences), sep="\n")
    return 0


def _compare(arguments: argparse.Namespace) -> tuple[Receipt, list[str]]:
    with _reading(arguments.file) as text:
        outcomes = read_outcomes(text, arguments.columns)
    options = {name: getattr(arguments, name) for name in ("seed", "resamples", "confidence")}
    result = compare(outcomes.a, outcomes.b, names=outcomes.names, **options)
    return result, describe_comparison(result, outcomes.left_out)


def _pass_at_k(arguments: argparse.Namespace) -> tuple[Receipt, list[str]]:
    given = [value is not None for value in (arguments.samples, arguments.correct)]
    if any(given) if arguments.file else not all(given):
        raise InputError("Give either a file of tasks, or both `--samples` and `--correct`.")
    if arguments.file:
        with _reading(arguments.file) as text:
            result = mean_pass_at_k(read_tasks(text), arguments.k)
    else:
        result = mean_pass_at_k([Task(arguments.samples, arguments.correct)], arguments.k)
    return result, describe_pass_at_k(result)


@contextmanager
def _reading(path: Path) -> Iterator[str]:
    """A file's text; a message about it gets the file's name."""
    text = read_text(path, MAX_FILE_BYTES, SAVE_AS_CSV)
    try:
        yield text
    except InputError as error:
        raise InputError(f"In {code(str(path))}: {error}") from None
