"""Runs inputs on versions of the code. It alone decides what shares a start, how long it may take, and what repeats.

The rule for a steady result: where versions differ, or miss what is wanted, each such outcome must happen again. If one
does not, the row keeps only the outcomes that are as wanted.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from judge.evidence.context import Context
from judge.evidence.runs import How, NotYet, again
from judge.evidence.trials.inputs import Inputs, Outcomes, Version, code_key, code_of, everyones, with_each
from judge.languages import lacks_name
from judge.languages.watching import Sighting
from judge.prose import name
from judge.types.runs import Overlay, RunSpec
from judge.types.trials import Behaviour, Trial

_SECONDS = 120
_PATIENCE_SECONDS, _PATIENCE_FACTOR = 20, 10  # for tests that people wrote, by what the base's suite took
_WITNESSES_OF_A_MISS = 2  # versions that repeat it. One will do for an outcome that nobody has called wrong
_SAME_ORDER_OF_SETS = 'export PYTHONHASHSEED="${PYTHONHASHSEED:-0}"'
_RAISES = re.compile(r"\b(?:raise|throw)\b")


def spec_of(context: Context, inputs: Inputs, on: Version) -> RunSpec | None:
    work = inputs.work(on)
    if work is None:
        return None
    patience = _PATIENCE_SECONDS + _PATIENCE_FACTOR * context.baseline.run.seconds
    seconds = _SECONDS if work.command or inputs.made_up else min(patience, _SECONDS) if work.tag else patience
    how = How(about=f"{inputs.about} on {name(on.label) if on else 'the base'}", timeout=seconds, tag=work.tag)
    how["batch"] = work.company
    if work.command:
        spec = context.runs.command(code_of(on), work.overlay, work.command, **how)
    elif work.tag:
        how["traced"] = work.traced or (on.traced if on else ())
        spec = context.runs.some(code_of(on), {**_settings(on), **work.overlay}, work.test_files, **how)
    else:
        spec = context.runs.some(on.code if on else {}, {**_settings(on), **work.overlay}, work.test_files, **how)
    return replace(spec, command=f"{_SAME_ORDER_OF_SETS}\n{spec.command}", made_up=inputs.made_up)


def _settings(on: Version) -> Overlay:
    return on.base_settings if on else {}


def sightings(context: Context, inputs: Inputs, on: Version, repeat: bool = False) -> dict[str, Sighting]:
    """Raises `NotYet` until the run is in."""
    spec = spec_of(context, inputs, on)
    if spec is None:
        return inputs.sightings(on, None)
    run = context.runs.get(again(spec) if repeat else spec)
    if run is None and on not in inputs.settled:
        raise NotYet
    if run and not run.limit and not run.cases and (parts := inputs.parts()):
        # One test that does not compile against this code loses only itself.
        found = _of_each(context, [(part, on) for part in parts], repeat)
        return {id: sighting for each in found for id, sighting in (each or {}).items()}
    return {
        id: replace(each, behaviour=_placed(context, on, each.behaviour))
        for id, each in inputs.sightings(on, run).items()
    }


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
    if behaviour.kind != "raises":
        return behaviour
    path, _, number = behaviour.place.rpartition(":")
    if not number.isdecimal() or behaviour.text.startswith("ModuleNotFoundError"):
        is_missing = lacks_name(behaviour.text) and "NoneType" not in behaviour.text
        return replace(behaviour, lacks_name=behaviour.lacks_name or is_missing)
    line, changes = int(number), on.source_changes if on else ()
    change = next((each for each in changes if f"/{each.path}".endswith(f"/{path}")), None)
    # An old `raise` that a candidate newly runs into is a crash like any other.
    source = context.base.read(path) if on is None else change.after if change and line in change.added else None
    statement = "".join(source.text.split("\n")[line - 1 : line]) if source else ""
    return replace(
        behaviour, on_purpose=bool(_RAISES.search(statement)), place=f"{change.path if change else path}:{line}"
    )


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
