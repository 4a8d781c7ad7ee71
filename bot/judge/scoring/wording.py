"""Phrases that several dimensions use."""

from collections.abc import Sequence

from judge.model.analysis import Finding
from judge.model.evidence import Probe
from judge.prose import code, count, name, place


def probe_name(probe: Probe, reader: str = "") -> str:
    """`reader` is the candidate that the sentence is about."""
    test = code(probe.name, 80)
    if probe.kind == "example":
        return f"the issue's example {test}"
    if probe.kind == "acceptance":
        return f"the acceptance test {test}"
    if not probe.author:
        return f"the base's {test}"
    return f"its own {test}" if probe.author == reader else f"{name(probe.author)}'s {test}"


def short_name(test_id: str) -> str:
    return code(test_id.partition("::")[2] or test_id, 80)


def first_finding(findings: Sequence[Finding]) -> str:
    worst = min(findings, key=lambda f: (("high", "medium", "low").index(f.severity), f.path, f.line))
    more = f"; {count(len(findings) - 1, 'more finding')}" if len(findings) > 1 else ""
    return f"{place(worst.path, worst.line)}: {worst.message.rstrip('.')}{more}"


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def bounded(score: float) -> float:
    return round(min(5.0, max(0.0, score)), 2)
