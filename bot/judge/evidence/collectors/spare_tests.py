"""The rivals' tests that pass on the winner, and the tests of answered questions, put into the winner's files."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from judge.evidence.base_files import definitions_in, locate
from judge.evidence.base_tests import still_running
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.cases import failed, passed
from judge.evidence.context import Context
from judge.evidence.patches import as_patch, merged, with_only
from judge.evidence.rival_tests import RivalTests, rival_tests
from judge.languages.protocol import Definition
from judge.policy import POLICY
from judge.prose import name
from judge.types.contest import Blob
from judge.types.evidence import Observation
from judge.types.facts import Fact
from judge.types.runs import Case, Run, written
from judge.types.trials import Trial
from judge.types.verdict import SpareTests

_MOST_TESTS = 12
_SECONDS = 300


@dataclass(frozen=True)
class _Offer:
    """The base's files with some tests of one author's added."""

    author: str
    files: Mapping[str, str]


def _text(blob: Blob | None) -> str:
    return blob.text if blob else ""


def spare_tests(context: Context) -> Iterator[Observation]:
    for winner in still_running(context):
        # A shard cannot know who will win.
        if context.is_shard or winner.label == context.wishes.winner:
            offers = [*_answered(context, winner), *_rivals(context, winner)]
            found = _verified(context, winner, offers)
            # One author's tests that clash with the winner's must not cost the others'.
            if not found and offers[1:]:
                found = _verified(context, winner, [each for each in offers if _verified(context, winner, [each])])
            yield from filter(None, [found])


def _trials(context: Context) -> list[Trial]:
    return [each for each in context.observations if isinstance(each, Trial)]


def _answered(context: Context, winner: CandidateFiles) -> Iterator[_Offer]:
    for trial in _trials(context):
        own = trial.behaviours.get(winner.label)
        if own and own.files and not (winner.label in trial.authors and own.kind == "passes"):
            yield _Offer("", own.files)


def _rivals(context: Context, winner: CandidateFiles) -> Iterator[_Offer]:
    facts = (each for each in context.observations if isinstance(each, Fact))
    distrusted = {fact.candidate for fact in facts if POLICY[fact.id].distrusts}
    answered = [each for offer in _answered(context, winner) for item in offer.files.items() for each in _tests(*item)]
    known = [*winner.kept_tests, *answered]
    room = _MOST_TESTS
    for group in rival_tests(context):
        if group.author is not winner and group.author.label not in distrusted:
            chosen = list(_useful(context, group, winner, known))[:room]
            room -= len(chosen)
            if chosen:
                yield _offer(context, group, chosen, known)
                known += [definition for _, definition in chosen]


def _tests(path: str, text: str) -> Sequence[Definition]:
    return list(definitions_in(path, written(text)).values())


def _useful(
    context: Context, group: RivalTests, winner: CandidateFiles, known: Sequence[Definition]
) -> Iterator[tuple[str, Definition]]:
    """The tests that pass on the winner, are in a test folder of the base, and assert something that no other does."""
    folders = {posixpath.dirname(path) for path in context.base.test_paths}
    trials = (each for each in _trials(context) if group.author.label in each.authors)
    own = ((trial, trial.behaviours.get(winner.label)) for trial in trials if winner.label not in trial.swapped)
    passing = {trial.id for trial, behaviour in own if behaviour and behaviour.as_wanted}
    failing = {test.definition for test in group.written if test.id not in passing}
    for path, definition in dict.fromkeys((test.path, test.definition) for test in group.written):
        if definition and definition not in failing and posixpath.dirname(path) in folders:
            # The same assertions with the same strings around them are a repeat, however they are laid out.
            alike = [each for each in known if definition.strings <= each.strings]
            if not set(definition.assertions) <= {text for each in alike for text in each.assertions}:
                yield path, definition


def _offer(
    context: Context, group: RivalTests, chosen: Sequence[tuple[str, Definition]], known: Sequence[Definition]
) -> _Offer:
    author, taken = group.author, {each.name for each in known}
    helpers = {path: blob for path, blob in author.tests.items() if path not in author.test_files}
    files = {path: blob.text for path, blob in helpers.items() if blob and blob.is_text}
    for path, text in {test.path: test.text for test in group.written if test.path in dict(chosen)}.items():
        before = context.base.read(path)
        own = [definition for place, definition in chosen if place == path]
        text = with_only(path, _text(before), text, tuple(definition.name for definition in own))
        for clash in taken.intersection(each.name for each in own) - definitions_in(path, before).keys():
            lines, title = text.split("\n"), re.split(r"\.| > ", clash)[-1]
            at = definitions_in(path, written(text))[clash].line - 1
            lines[at] = lines[at].replace(title, f"{title}_{sum(each.name.startswith(clash) for each in known) + 1}", 1)
            text = "\n".join(lines)
        files[path] = text
    return _Offer(author.label, files)


def _with_offers(context: Context, offers: Sequence[_Offer], files: Mapping[str, Blob | None]) -> dict[str, str]:
    texts = {path: _text(blob) for path, blob in files.items()}
    for path, text in (item for offer in offers for item in offer.files.items()):
        texts[path] = merged(_text(context.base.read(path)), texts[path], text)
    return texts


def _verified(context: Context, winner: CandidateFiles, offers: Sequence[_Offer]) -> SpareTests | None:
    """The offers as one patch, if the added tests pass on the winner and break no other."""
    paths = sorted({path for offer in offers for path in offer.files})
    own = {path: winner.tests[path] if path in winner.tests else context.base.read(path) for path in paths}
    files = {path: written(text) for path, text in _with_offers(context, offers, own).items()}
    listed = [path for path in paths if definitions_in(path, files[path])]
    if not listed:
        return None
    why = f"the spare tests on {name(winner.label)}"
    run = context.runs.need(
        context.runs.some(winner.code, {**winner.tests, **files}, listed, timeout=_SECONDS, about=why)
    )
    added = list(_added(run, own, files))
    broken = any(failed(case) and not failed(context.baseline.run.by_id.get(case.id)) for case in run.cases or ())
    if broken or not added or not all(map(passed, added)):
        return None
    head = {path: context.base.read_at(winner.merged.origin.commit, path) for path in paths}
    return SpareTests(
        candidate=winner.label,
        patch=as_patch({path: (head[path], text) for path, text in _with_offers(context, offers, head).items()}),
        tests=tuple(case.id for case in added),
        authors=tuple(dict.fromkeys(offer.author for offer in offers if offer.author)),
    )


def _added(run: Run, before: Mapping[str, Blob | None], after: Mapping[str, Blob]) -> Iterator[Case]:
    old = {(path, each.name, each.digest) for path in before for each in definitions_in(path, before[path]).values()}
    for case in run.cases or ():
        place = locate(case, after, after.get)
        if place and place.definition and (place.path, place.definition.name, place.definition.digest) not in old:
            yield case
