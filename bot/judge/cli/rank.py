"""`judge rank`: rank a saved verdict again."""

import argparse
import shlex
import sys
from dataclasses import asdict
from pathlib import Path

import msgspec

from judge.cli.options import add_format, add_settings, given_settings, progress, show
from judge.errors import InputError
from judge.files import read_verdict
from judge.prose import name, one_line
from judge.ranking.overrides import parse_ruling
from judge.ranking.saved import ranks_by_method, settings_of, without_overrides
from judge.report.verdicts import rerank
from judge.settings import OPTIONS, Settings, apply
from judge.settings.file import local_settings
from judge.settings.flags import as_flags
from judge.settings.ranking import RankSettings
from judge.types.verdict import Override, Standing, Verdict

_SETTINGS = ("scoring", "weights", "judgments", "min-score", "require-recommended", "require-approval", "require-proof")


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
    own = Settings(**asdict(settings_of(saved)))
    settings = apply(own, given_settings(arguments), "the flags")
    if arguments.reset:
        saved = without_overrides(saved)
    verdict = rerank(saved, settings, overrides=_overrides(arguments, saved))
    exit_code = _show_all(verdict, arguments.format) if arguments.all else show(verdict, arguments.format)
    sys.stdout.flush()  # so that the note comes last where both streams go to one place
    _mention_settings_file(arguments, own, settings)
    return exit_code


def _mention_settings_file(arguments: argparse.Namespace, own: Settings, used: Settings) -> None:
    """A saved verdict ranks alike in every folder, so the file is not applied. Say so where it would matter."""
    try:
        given, source = local_settings()
        wanted = apply(apply(own, given, source), given_settings(arguments), "the flags")
    except InputError as error:
        progress(f"Note: `judge rank` does not apply the settings file, which also has a fault. {error}")
        return
    if _changes(used, wanted):
        command = ["judge", "rank", str(arguments.verdict), *_changes(own, wanted)]
        command += ["--reset"] * arguments.reset
        for verb in ("override", "accept"):
            command += [word for words in getattr(arguments, verb) for word in (f"--{verb}", *words)]
        command += ["--by", arguments.by] * bool(arguments.override or arguments.accept)
        progress(f"Note: this ranking ignores {source}, which has other settings. To rank with those, run:")
        progress(f"  {shlex.join(command)}")


def _changes(old: Settings, new: Settings) -> list[str]:
    return as_flags(new, (name for name in _SETTINGS if as_flags(old, [name]) != as_flags(new, [name])))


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
            overrides.append(parse_ruling(verb, label, words, by=one_line(arguments.by)))
    return overrides
