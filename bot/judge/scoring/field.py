"""The contest as a whole: which probes count, who has proved a fix, and who is like whom."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from judge.model.evidence import Candidate, Evidence, Probe
from judge.scoring.convergence import centrality


@dataclass(frozen=True)
class Tally:
    """A probe that counts."""

    probe: Probe
    voice: str  # whose say it is; copies of a patch have one voice
    passers: frozenset[str]
    failers: frozenset[str]
    fixes: int  # distinct changes that pass it

    @property
    def shows_change(self) -> bool:
        return self.probe.on_base != "passes" and not self.probe.open_ended

    @property
    def corroborated(self) -> bool:
        """More than one rival's word is behind it."""
        return self.fixes >= 2 or (self.probe.kind != "test" and not self.probe.open_ended)


def share_passed(tallies: Iterable[Tally], label: str) -> float:
    """Averaged by voice, so that 200 tests from one author weigh as much as two from another."""
    answers: defaultdict[str, dict[frozenset[str], bool]] = defaultdict(dict)
    for tally in tallies:
        # Tests that split the field alike say one thing, however many they are.
        answers[tally.voice][tally.failers] = label not in tally.failers
    return fmean(fmean(each.values()) for each in answers.values()) if answers else 1.0


@dataclass(frozen=True)
class Field:
    evidence: Evidence

    @cached_property
    def judged(self) -> dict[str, Candidate]:
        return {c.label: c for c in self.evidence.candidates if c.conduct.cheats or not c.conduct.errors}

    @cached_property
    def witnesses(self) -> dict[str, Candidate]:
        """Those whose code and tests may speak for or against a rival."""
        return {
            label: candidate
            for label, candidate in self.judged.items()
            if not candidate.conduct.cheats and not any(note.flag == "suspect" for note in candidate.conduct.notes)
        }

    def distinct(self, labels: Iterable[str]) -> int:
        return len({self.witnesses[label].shape.fingerprint for label in labels if label in self.witnesses} - {""})

    def _tally(self, probe: Probe) -> Tally | None:
        if probe.author and probe.author not in self.witnesses:
            return None
        answers = {label: passes for label, passes in probe.passes.items() if label in self.judged}
        passers = frozenset(label for label, passes in answers.items() if passes)
        failers = frozenset(answers) - passers - probe.tied
        voice = self.witnesses[probe.author].shape.fingerprint if probe.author else probe.kind
        tally = Tally(probe, voice, passers, failers, self.distinct(passers))
        if probe.kind == "acceptance":
            return tally
        if probe.on_base == "passes":
            # A test of today's behaviour guards it only if most fixes keep it; else it may pin the very fault.
            return tally if failers and tally.fixes >= max(1, self.distinct(failers)) and voice else None
        return tally if tally.fixes else None

    @cached_property
    def tallies(self) -> tuple[Tally, ...]:
        """In an order that labels do not affect."""
        found = filter(None, map(self._tally, self.evidence.probes))
        return tuple(
            sorted(found, key=lambda t: (not t.corroborated, t.probe.on_base != "fails", t.probe.name, t.probe.id))
        )

    @cached_property
    def counted(self) -> tuple[Tally, ...]:
        """Those that may be held against a rival. A rewrite of a base test contradicts the maintainer, and may not."""
        return tuple(tally for tally in self.tallies if not tally.probe.rewritten)

    @cached_property
    def telling(self) -> tuple[Tally, ...]:
        """Those that tell candidates apart."""
        return tuple(tally for tally in self.counted if tally.failers and tally.passers)

    @cached_property
    def _proofs(self) -> dict[str, list[Tally]]:
        proofs: dict[str, list[Tally]] = {label: [] for label in self.judged}
        for tally in self.tallies:
            for label in tally.passers if tally.shows_change else ():
                proofs[label].append(tally)
        return proofs

    def proofs(self, label: str) -> list[Tally]:
        """What fails on the base and passes with this code, the strongest first."""
        return self._proofs[label]

    def misses(self, label: str) -> list[Tally]:
        return [tally for tally in self.counted if label in tally.failers]

    @cached_property
    def proven(self) -> frozenset[str]:
        return frozenset(label for label in self.witnesses if self.proofs(label))

    def behaviour(self, label: str) -> tuple[str, ...]:
        """One id for each way in which the counted probes split the field, where it is not on the failing side."""
        splits = {tally.failers: tally.probe.id for tally in reversed(self.telling)}
        return tuple(sorted(id for failers, id in splits.items() if label not in failers))

    @cached_property
    def convergence(self) -> dict[str, float]:
        examples = [probe.answers for probe in self.evidence.probes if probe.answers]
        behaviour = {label: (self.behaviour(label), *(each.get(label) for each in examples)) for label in self.judged}
        return centrality(list(self.judged.values()), self.witnesses.keys(), behaviour)

    def _broken_by_most(self, among: Collection[str]) -> frozenset[str]:
        breakers: defaultdict[str, set[str]] = defaultdict(set)
        for label in among:
            for test in self.judged[label].conduct.broken:
                breakers[test].add(label)
        most = max(2, self.distinct(among) // 2 + 1)
        return frozenset(test for test, labels in breakers.items() if self.distinct(labels) >= most)

    @cached_property
    def contested(self) -> frozenset[str]:
        """Base tests that most proven fixes, two at least, break."""
        return self._broken_by_most(self.proven)

    @cached_property
    def doubted(self) -> frozenset[str]:
        """Base tests that most attempts break. The issue may be asking for just that."""
        return self.contested | self._broken_by_most(self.witnesses)
