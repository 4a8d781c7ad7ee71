"""`judge rank`: rank a saved verdict again."""

import argparse
from dataclasses import asdict
from pathlib import Path

import msgspec

from judge.cli.options import add_format, add_settings, given_settings, show
from judge.errors import InputError
from judge.files import read_verdict
from judge.model.verdict import Override, Standing, Verdict
from judge.prose import name, one_line
from judge.ranking import rerank, settings_of
from judge.ranking.overrides import parse_ruling
from judge.ranking.saved import ranks_by_method, without_overrides
from judge.settings import OPTIONS, Settings, apply
from judge.settings.ranking import RankSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("verdict", type=Path, metavar="VERDICT.json", help="a verdict saved with --json")
    add_settings(parser, RankSettings, without=tuple(option for option in OPTIONS if option.startswith("llm-")))
    parser.add_argument("--all", action="store_true", help="show the ranks under every method, side by side")
    parser.add_argument(
        "--override",
        nargs=4,
        action="append",
        default=[],
        metavar=("LABEL", "DIMENSION", "SCORE", "REASON"),
        help="replace a score",
    )
    parser.add_argument(
        "--accept", nargs=2, action="append", default=[], metavar=("LABEL", "REASON"), help="waive the gate"
    )
    parser.add_argument("--by", default="maintainer", metavar="NAME", help="who overrides or accepts")
    parser.add_argument("--reset", action="store_true", help="drop the overrides saved in the verdict")
    add_format(parser)


def run(arguments: argparse.Namespace) -> int:
    saved = read_verdict(arguments.verdict)
    settings = apply(Settings(**asdict(settings_of(saved))), given_settings(arguments), "the flags")
    if arguments.reset:
        saved = without_overrides(saved)
    verdict = rerank(saved, settings, overrides=_overrides(arguments, saved))
    return _show_all(verdict, arguments.format) if arguments.all else show(verdict, arguments.format)


def _show_all(verdict: Verdict, output_format: str) -> int:
    """The verdict, with a table of ranks after it or, in JSON, in a further field."""
    ranks = ranks_by_method(verdict)
    if output_format == "json":
        print(msgspec.json.format(msgspec.json.encode(msgspec.to_builtins(verdict) | {"ranks": ranks})).decode())
        return int(verdict.min_score is not None and not any(row.gate for row in verdict.ranking))

    from judge.report.escaping import markdown
    from judge.report.text import table

    exit_code = show(verdict, output_format)
    rows = [[name(row.label), *(str(rank[row.label]) for rank in ranks.values())] for row in verdict.ranking]
    if output_format == "markdown":
        lines = [["Candidate", *ranks], ["---", *["--:"] * len(ranks)], *(map(markdown, row) for row in rows)]
        print("", *(f"| {' | '.join(line)} |" for line in lines), sep="\n")
    else:
        print("", table(["Candidate", *(f">{method}" for method in ranks)], rows), sep="\n")
    return exit_code


def _overrides(arguments: argparse.Namespace, verdict: Verdict) -> list[Override]:
    standings = {row.label: row.standing for row in verdict.ranking}
    overrides = []
    for verb in ("override", "accept"):
        for given, *words in getattr(arguments, verb):
            # A shell takes an unquoted #12 for a comment, so 12 will do.
            label = f"#{given}" if given not in standings and f"#{given}" in standings else given
            if standings.get(label) is Standing.ERROR:
                raise InputError(f"{name(label)} could not be judged, so `--{verb}` cannot apply to it.")
            overrides.append(parse_ruling(verb, label, words).override(one_line(arguments.by)))
    return overrides
