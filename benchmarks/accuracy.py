"""How often the judge's `best` is a correct patch. Labels meet verdicts only here, after judging."""

import argparse
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean

from contests import add_arguments, evidence_of, read_contests
from judge.files import verdict_json
from judge.report.scorecards import scoresheet
from judge.report.verdicts import decide
from judge.settings.ranking import METHODS, RankSettings
from judge.types.analysis import Analysis
from judge.types.contest import Answer
from judge.types.evidence import Evidence
from judge.types.verdict import Standing, Verdict
from maintainer import answer

RESAMPLES = 5000
GATE, TOP_BAND = 70, 90
MOST_ANSWERS = 2
BASE_TEST_FACTS = ("breaks-test", "changes-expectation", "removes-test")


def verdict_of(evidence: Evidence, scoring: str = RankSettings().scoring) -> Verdict:
    return decide(scoresheet(evidence), RankSettings(scoring=scoring, min_score=GATE))


def is_right(contest: dict, verdict: Verdict) -> float:
    return float(any(c["correct"] for c in contest["candidates"] if c["label"] == verdict.best))


def expected(candidates: list[dict], key: Callable[[dict], object]) -> float:
    """The chance that a pick among the best by `key` is correct."""
    best = max(map(key, candidates))
    return fmean(c["correct"] for c in candidates if key(c) == best)


def size(candidate: dict) -> int:
    lines = candidate["patch"].split("\n")
    return sum(line.startswith(("+", "-")) and not line.startswith(("+++", "---")) for line in lines)


def baselines(contest: dict, evidence: Evidence) -> dict[str, float]:
    prints = {c.label: c.shape.fingerprint for c in evidence.candidates}
    votes = Counter(prints[c["label"]] for c in contest["candidates"] if c["passes_existing_tests"])
    then = {
        "Passes the existing tests": lambda c: 0,
        "… then the smallest diff": lambda c: -size(c),
        "… then the largest diff": size,
        "… then a vote on normalised diffs": lambda c: votes[prints[c["label"]]],
        "… then one that adds tests": lambda c: c["adds_tests"],
    }
    return {
        name: expected(contest["candidates"], lambda c, key=key: (c["passes_existing_tests"], key(c)))
        for name, key in then.items()
    }


def without(evidence: Evidence, source: str) -> Evidence:
    return replace(evidence, trials=tuple(each for each in evidence.trials if each.source != source))


def with_each(evidence: Evidence, change: Callable) -> Evidence:
    return replace(evidence, candidates=tuple(map(change, evidence.candidates)))


ABLATIONS: dict[str, Callable[[Evidence], Evidence]] = {
    "the base's tests": lambda e: with_each(
        e, lambda c: replace(c, facts=tuple(f for f in c.facts if f.id not in BASE_TEST_FACTS))
    ),
    "the candidates' tests": lambda e: without(e, "test"),
    "the issue's examples": lambda e: without(e, "example"),
    "varied inputs": lambda e: without(e, "varied"),
    "likeness of diffs": lambda e: with_each(
        e, lambda c: replace(c, shape=replace(c.shape, words=frozenset(), paths=()))
    ),
    "static analysis": lambda e: with_each(e, lambda c: replace(c, analysis=Analysis(analysed={}))),
}


def row(name: str, picks: list[float], chance: list[float]) -> str:
    """The interval is a percentile bootstrap over contests, with each pick paired to its contest's random pick."""

    def gap(indices: list[int]) -> float:
        return sum(picks[i] - chance[i] for i in indices) / sum(1 - chance[i] for i in indices)

    everyone, generator = list(range(len(picks))), random.Random(0)
    gaps = sorted(gap(generator.choices(everyone, k=len(everyone))) for _ in range(RESAMPLES))
    low, high = gaps[int(RESAMPLES * 0.025)], gaps[int(RESAMPLES * 0.975)]
    return f"| {name} | {fmean(picks):.1%} | {gap(everyone):.0%} | {low:.0%} to {high:.0%} |"


def share(name: str, outcomes: list[bool]) -> str:
    return f"| {name} | {sum(outcomes)} of {len(outcomes)} | {fmean(outcomes or [0]):.0%} |"


def report_picks(contests: list[dict], evidence: list[Evidence]) -> None:
    chance = [fmean(c["correct"] for c in contest["candidates"]) for contest in contests]
    pairs = list(zip(contests, evidence, strict=True))
    print(f"| Pick, on {len(contests)} contests | Correct | Gap closed | 95% interval |\n|---|--:|--:|--:|")
    print(row("**The judge, by default**", [is_right(c, verdict_of(e)) for c, e in pairs], chance))
    print(row("At random", chance, chance))
    simple = [baselines(contest, each) for contest, each in pairs]
    for name in simple[0]:
        print(row(name, [each[name] for each in simple], chance))
    for name, remove in ABLATIONS.items():
        print(row(f"The judge without {name}", [is_right(c, verdict_of(remove(e))) for c, e in pairs], chance))
    for method in METHODS:
        print(row(f"`--scoring {method}`", [is_right(c, verdict_of(e, method)) for c, e in pairs], chance))


def with_answers(arguments: argparse.Namespace, contest: dict, evidence: Evidence) -> list[Verdict]:
    """The verdict after none, one and two answers. Each is to the first question of the verdict before."""
    verdicts = [verdict_of(evidence)]
    for _ in range(MOST_ANSWERS):
        for question in verdicts[-1].questions[:1]:
            given = Answer(question.id, answer(arguments, contest, question))
            evidence = replace(evidence, answers=(*evidence.answers, given))
        verdicts.append(verdict_of(evidence))
    return verdicts


def separates(contest: dict, verdict: Verdict) -> bool:
    """Some option of the first question has only correct patches, and another has a wrong one."""
    correct = {each["label"] for each in contest["candidates"] if each["correct"]}
    sides = [set(option.candidates) for option in verdict.questions[0].options if option.candidates]
    return any(side <= correct for side in sides) and any(side - correct for side in sides)


def report_questions(arguments: argparse.Namespace, contests: list[dict], evidence: list[Evidence]) -> None:
    chance = [fmean(c["correct"] for c in contest["candidates"]) for contest in contests]
    runs = [with_answers(arguments, contest, each) for contest, each in zip(contests, evidence, strict=True)]
    print("\n| With a simulated maintainer | Correct | Gap closed | 95% interval |\n|---|--:|--:|--:|")
    for number in range(1, MOST_ANSWERS + 1):
        picks = [is_right(contest, verdicts[number]) for contest, verdicts in zip(contests, runs, strict=True)]
        print(row(f"After at most {number} answer{'s' * (number > 1)}", picks, chance))
    asked = [(contest, verdicts[0]) for contest, verdicts in zip(contests, runs, strict=True) if verdicts[0].questions]
    print("\n| Questions | Contests | Share |\n|---|--:|--:|")
    print(share("Contests with a question", [bool(verdicts[0].questions) for verdicts in runs]))
    print(share("First questions that separate right from wrong", [separates(*each) for each in asked]))


def report_scores(contests: list[dict], verdicts: list[Verdict]) -> None:
    """Among the patches that pass the existing tests, which are all that CI lets through."""
    pairs, right_rows, wrong_rows = [], [], []
    for contest, verdict in zip(contests, verdicts, strict=True):
        rows = {each.label: each for each in verdict.ranking}
        green = [each for each in contest["candidates"] if each["passes_existing_tests"]]
        right = [rows[each["label"]] for each in green if each["correct"]]
        wrong = [rows[each["label"]] for each in green if not each["correct"]]
        pairs += [(one.composite or 0, other.composite or 0) for one, other in product(right, wrong)]
        right_rows += right
        wrong_rows += wrong
    print("\n| Of the patches that pass the existing tests | Count | Share |\n|---|--:|--:|")
    print(share("Pairs in which the right one scores higher", [right > wrong for right, wrong in pairs]))
    print(share("… the same", [right == wrong for right, wrong in pairs]))
    print(share("… lower", [right < wrong for right, wrong in pairs]))
    for name, rows in (("Wrong", wrong_rows), ("Correct", right_rows)):
        stopped = [not each.gate or (each.composite or 0) < TOP_BAND for each in rows]
        print(share(f"{name} ones that wait, fail or score under {TOP_BAND}", stopped))


def report_gate(contests: list[dict], verdicts: list[Verdict]) -> None:
    patches = [
        (candidate, next(each for each in verdict.ranking if each.label == candidate["label"]))
        for contest, verdict in zip(contests, verdicts, strict=True)
        for candidate in contest["candidates"]
    ]
    right = [(c, ranked) for c, ranked in patches if c["correct"]]
    wrong = [(c, ranked) for c, ranked in patches if not c["correct"]]
    print(f"\n| A gate of {GATE} | Patches | Share |\n|---|--:|--:|")
    print(share("Wrong patches stopped", [not r.gate for _, r in wrong]))
    print(
        share("… of those that pass the existing tests", [not r.gate for c, r in wrong if c["passes_existing_tests"]])
    )
    print(share("Correct patches stopped", [not r.gate for _, r in right]))
    print(
        share("… of those that pass the existing tests", [not r.gate for c, r in right if c["passes_existing_tests"]])
    )
    print(share("Correct patches disqualified", [r.standing is Standing.DISQUALIFIED for _, r in right]))
    print(share("Patches that could not be judged", [r.standing is Standing.ERROR for _, r in patches]))
    report_scores(contests, verdicts)
    print("\n| Stated confidence | Correct picks | Share |\n|---|--:|--:|")
    for level in ("proven", "likely", "thin", None):
        picks = [bool(is_right(c, v)) for c, v in zip(contests, verdicts, strict=True) if v.confidence == level]
        print(share(level or "nobody recommended", picks))


def save_verdicts(folder: Path, contests: list[dict], verdicts: list[Verdict]) -> None:
    """For the leaderboard, with the agents' names joined now that judging is over."""
    folder.mkdir(parents=True, exist_ok=True)
    for contest, verdict in zip(contests, verdicts, strict=True):
        agents = {candidate["label"]: candidate["agent"] for candidate in contest["candidates"]}
        rows = tuple(replace(each, origin=replace(each.origin, author=agents[each.label])) for each in verdict.ranking)
        (folder / f"{contest['id']}.json").write_text(verdict_json(replace(verdict, ranking=rows)), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--regather", action="store_true", help="gather the evidence again, from cached runs")
    parser.add_argument("--verdicts", metavar="DIR", type=Path, help="save each verdict there")
    arguments = parser.parse_args()
    contests = read_contests(arguments)
    evidence = [evidence_of(arguments, contest["id"], arguments.regather) for contest in contests]
    verdicts = list(map(verdict_of, evidence))
    if arguments.verdicts:
        save_verdicts(arguments.verdicts, contests, verdicts)
    report_picks(contests, evidence)
    report_questions(arguments, contests, evidence)
    report_gate(contests, verdicts)


if __name__ == "__main__":
    main()
