"""Runs inputs on versions of the code. It alone decides what shares a start, how long it may take, and what repeats.

The rule for a steady result: where versions differ, or miss what is wanted, each such outcome must happen again. If one
does not, the row keeps only the outcomes that are as wanted.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from judge.evidence.context import Context
from judge.evidence.runs import NotYet, again
from judge.evidence.trials.inputs import Inputs, Outcomes, Work, everyones, with_each
from judge.evidence.trials.versions import Version, code_key, code_of, own_line
from judge.languages import lacks_name
from judge.languages.watching import Sighting
from judge.prose import name
from judge.types.runs import RunSpec
from judge.types.trials import Behaviour, Trial

_SECONDS = 120
_PATIENCE_SECONDS, _PATIENCE_FACTOR = 20, 10  # for tests that people wrote, by what the base's suite took
_WITNESSES_OF_A_MISS = 2  # versions that repeat it. One will do for an outcome that nobody has called wrong
_SAME_ORDER_OF_SETS = 'export PYTHONHASHSEED="${PYTHONHASHSEED:-0}"'
_RAISES = re.compile(r"(?:^|[:;{)])\s*(?:raise|throw)\b")


def spec_of(context: Context, inputs: Inputs, on: Version) -> RunSpec | None:
    work = inputs.work(on)
    return spec_for(context, work, on, inputs.about, inputs.made_up) if work else None


def spec_for(context: Context, work: Work, on: Version, about: str, made_up: bool = False) -> RunSpec:
    own, overlay = (on.code, {**on.base_settings, **work.overlay}) if on else ({}, work.overlay)
    is_cut_out = bool(work.tag or work.company)
    # Tests that cannot be cut out of their files get the candidate's files as they are, too.
    code = code_of(on) if is_cut_out else own
    if work.command:
        spec = context.runs.command(code, work.overlay, work.command)
    else:
        traced = work.traced or (on.traced if on and is_cut_out else ())
        spec = context.runs.some(code, overlay, work.test_files, traced=traced)
    return replace(
        spec,
        command=f"{_SAME_ORDER_OF_SETS}\n{spec.command}",
        made_up=made_up,
        about=f"{about} on {name(on.label) if on else 'the base'}",
        timeout=_seconds(context, work, made_up),
        tag=work.tag,
        batch=work.company,
        stands_for=own,
    )


def _seconds(context: Context, work: Work, made_up: bool) -> float:
    if work.command or made_up:
        return _SECONDS
    patience = _PATIENCE_SECONDS + _PATIENCE_FACTOR * context.baseline.run.seconds
    return min(patience, _SECONDS) if work.tag else patience


def sightings(context: Context, inputs: Inputs, on: Version, repeat: bool = False) -> dict[str, Sighting]:
    """Raises `NotYet` until the run is in."""
    spec = spec_of(context, inputs, on)
    if spec is None or on in inputs.settled:
        found = inputs.sightings(on, context.runs.get(spec) if spec else None)
    else:
        found = _read(context, inputs, on, spec)
        is_silent = all(each.behaviour.lacks_name for each in found.values()) and not context.runs.need(spec).limit
        if is_silent and (parts := inputs.parts()):
            # One test that does not compile against this code loses only itself.
            each_part = _of_each(context, [(part, on) for part in parts], repeat)
            return {id: sighting for each in each_part for id, sighting in (each or {}).items()}
        found = _read(context, inputs, on, again(spec)) if repeat else found
    raised = {id: each for id, each in found.items() if each.behaviour.kind == "raises"}
    return found | {id: replace(each, behaviour=_placed(context, on, each.behaviour)) for id, each in raised.items()}


def _read(context: Context, inputs: Inputs, on: Version, spec: RunSpec) -> dict[str, Sighting]:
    run = context.runs.need(spec)
    return context.remembered((spec.key, inputs.ids, on is None), lambda: inputs.sightings(on, run))


def _of_each(
    context: Context, wanted: Sequence[tuple[Inputs, Version]], repeat: bool = False
) -> list[dict[str, Sighting] | None]:
    """All are asked for in one round. None for those that are not in."""
    found: list[dict[str, Sighting] | None] = [None] * len(wanted)
    for at, (inputs, on) in enumerate(wanted):
        with suppress(NotYet):
            found[at] = sightings(context, inputs, on, repeat)
    return found


def _placed(context: Context, on: Version, behaviour: Behaviour) -> Behaviour:
    """Whether an exception is the input's fault, is meant, or is a crash."""
    path, _, number = behaviour.place.rpartition(":")
    if not number.isdecimal() or behaviour.text.startswith("ModuleNotFoundError"):
        is_missing = lacks_name(behaviour.text) and "NoneType" not in behaviour.text
        return replace(behaviour, lacks_name=behaviour.lacks_name or is_missing)
    changes = (each for each in (on.source_changes if on else ()) if f"/{each.path}".endswith(f"/{path}"))
    if change := next(changes, None):
        path, line = change.path, own_line(change, int(number))
        # An old `raise` that a candidate newly runs into is a crash like any other, unless it rewrote the guard above.
        source = change.after if line in change.added or line - 1 in change.added else None
    else:
        line, source = int(number), None if on else context.base.read(path)
    is_meant = source is not None and line in _raising_lines(source.text)
    return replace(behaviour, on_purpose=is_meant, place=f"{path}:{line}")


@lru_cache(maxsize=256)
def _raising_lines(text: str) -> frozenset[int]:
    return frozenset(number for number, line in enumerate(text.split("\n"), 1) if _RAISES.search(line))


def _witnesses(inputs: Inputs, trial: Trial, versions: Sequence[Version]) -> Iterator[Version]:
    """The versions that must give their outcome a second time."""
    differs = len({each.id for each in everyones(trial)}) > 1
    givers: defaultdict[str, dict[str, Version]] = defaultdict(dict)
    for on in versions:
        given = trial.behaviours.get(on.label) if on else trial.base
        if given is None or given.as_wanted or on in inputs.settled or (given.lacks_name and on is None):
            continue
        needed = _WITNESSES_OF_A_MISS if given.as_wanted is False else int(differs)
        if len(givers[given.id]) < needed:
            givers[given.id].setdefault(code_key(on), on)
    return (on for each in givers.values() for on in each.values())


def _is_same(first: Sighting, second: Sighting | None) -> bool:
    """A test that fails twice has failed steadily, whatever times or ids its message holds."""
    if second and first.behaviour.as_wanted is False:
        return second.behaviour.as_wanted is False
    return second is not None and first.behaviour.id == second.behaviour.id


def steady_rows(context: Context, inputs: Inputs, candidates: Sequence[Version]) -> tuple[list[Trial], Outcomes]:
    """The rows whose runs are in, and what was seen."""
    versions = [None, *sorted(candidates, key=code_key)]
    found = _of_each(context, [(inputs, on) for on in versions])
    first = Outcomes({on: each for on, each in zip(versions, found, strict=True) if each is not None})
    if len(first.seen) < len(versions) and context.wishes.can_run:
        return [], first
    rows = [(row, list(_witnesses(inputs, row, versions))) for row in inputs.rows(first)]
    repeated = list(dict.fromkeys(on for _, witnesses in rows for on in witnesses))
    if context.is_shard:  # it cannot know which of its outcomes the rivals will make telling
        repeated = [on for on in versions if on not in inputs.settled]
    second = dict(zip(repeated, _of_each(context, [(inputs, on) for on in repeated], repeat=True), strict=True))
    steady = []
    for row, witnesses in rows:
        if all(_is_same(first.seen[on][row.id], (second[on] or {}).get(row.id)) for on in witnesses):
            steady.append(row)
        elif any(each.as_wanted for each in everyones(row)):
            steady.append(with_each(row, lambda each: each if each.as_wanted else None))
    return steady, first
