"""Counts the work of the calls that reach a changed function, as the tests and the issue make them, and grown."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict
from functools import partial
from typing import Any, Callable, Iterator, Sequence

from .calls import Call, Watch
from .counting import ProjectMeter
from .example import Example
from .forks import Budget, in_fork
from .scaling import Style
from .suite import Runner, Test

SIZES = (10, 100, 1000)
STYLES = (Style.FRESH, Style.TILED)  # new items, and the same ones over again
ISSUE = "the issue's example"
MOST_TESTS = 60  # of the likely ones, and again of the others
MOST_CALLS = 4  # from the issue, from the old tests, and from the new ones
MOST_FILES = 12
SECONDS = 20  # of processor time, to find the calls, and again to count them
SECONDS_A_CALL = 4

Job = Callable[[], object]


def _sightings(request: dict[str, Any], tests: Sequence[Test], run: Runner) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    watches = [Watch(request)]

    def after(test: Test, passed: bool) -> bool:
        found.extend({**asdict(each), "test": test.id, "file": test.path} for each in watches[-1].sightings.values())
        watches.append(Watch(request).__enter__())
        return True

    with watches[0]:
        run(tests, after)
    return found


def _in_example(request: dict[str, Any], example: Example) -> list[dict[str, Any]]:
    """One that names a size is measured whole, since it may build up its input call by call."""
    if not example.steps:
        return []
    job = example.prepared(SIZES[0])
    with Watch(request) as watch:
        job()
    whole = {"key": ISSUE, "name": ISSUE, "text": "", "size": 1, "paths": list(watch.paths)}
    found = [whole] if example.largest else [asdict(each) for each in watch.sightings.values()]
    # These count even if the change misses them: they are what the issue is about.
    return [{**each, "reaches": True, "test": ISSUE, "file": ""} for each in found]


def _best(found: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The roomiest inputs, and each function once before any of them twice."""
    reaching = {each["key"]: each for each in reversed(found) if each["reaches"]}
    roomiest = sorted(reaching.values(), key=lambda each: (-min(each["size"], 5), each["key"]))
    turns: Counter[str] = Counter()
    for each in roomiest:
        turns[each["name"]] += 1
        each["turn"] = turns[each["name"]]
    return sorted(roomiest, key=lambda each: (not each["size"], each["turn"]))[:MOST_CALLS]


def _climb(meter: ProjectMeter, prepare: Callable[[int], Job], sizes: Sequence[int]) -> list[dict[str, Any]]:
    """A fork for each size, so that a cache filled at one does not help at the next."""
    points = []
    for size in sizes:
        point = in_fork(lambda: meter.count(prepare(size)), SECONDS_A_CALL)  # noqa: B023 - called at once
        if not point or point["ending"] == "raised":
            break
        points.append({**point, "size": size})
        if point["ending"] == "exhausted":
            break
    return points


def _curves(meter: ProjectMeter, call: Call) -> dict[str, Any]:
    meter.install()
    code = meter.instrumented(call.frame.f_code)
    styles = STYLES if call.size > 1 or any(type(call.arguments[at]) is not int for at in call.grows) else STYLES[:1]
    curves = {
        style.name: _climb(meter, partial(call.again, code, style=style), SIZES) for style in styles if call.grows
    }
    return {**curves, "GIVEN": _climb(meter, partial(call.again, code, style=STYLES[0]), [0])}


def _weigh(request: dict[str, Any], meter: ProjectMeter, job: Job, keys: Sequence[str]) -> dict[str, Any]:
    """The curves of those calls, by key. Each is counted in a fork that is made as the call starts."""
    curves = {}

    def on_call(call: Call) -> None:
        if call.key in keys:
            curves[call.key] = in_fork(lambda: _curves(meter, call), SECONDS)

    with Watch(request, on_call):
        job()
    return curves


def _weigh_example(request: dict[str, Any], meter: ProjectMeter, example: Example, keys: Sequence[str]) -> Any:
    job = example.prepared(SIZES[0])
    if not example.largest:
        return _weigh(request, meter, job, keys)
    imports = [step for step in example.steps if step.startswith(("import ", "from "))]
    Example(imports, ()).prepared(0)()
    meter.install()
    return {ISSUE: {"FRESH": _climb(meter, example.prepared, SIZES)}}


def _chosen(
    request: dict[str, Any],
    example: Example,
    likely: Sequence[Test],
    others: Sequence[Test],
    new: set[str],
    run: Runner,
) -> list[dict[str, Any]]:
    """The calls to count. On the base, they are those that were counted on the candidate."""

    def sight(tests: Sequence[Test]) -> list[dict[str, Any]]:
        steady = [test for test in tests if not test.is_random][:MOST_TESTS]
        return list(in_fork(lambda: _sightings(request, steady, run), SECONDS) or ()) if steady else []

    in_issue = list(in_fork(lambda: _in_example(request, example), SECONDS_A_CALL) or ())
    if request["calls"]:
        wanted = {test for test, _ in request["calls"]}
        found = in_issue + sight([test for test in (*likely, *others) if test.id in wanted])
        return [each for each in found if [each["test"], each["key"]] in request["calls"]]
    found = sight(likely)
    if not any(each["reaches"] and each["test"] not in new for each in found):
        found += sight(others)
    old = _best([each for each in found if each["test"] not in new])
    added = [each for each in found if each["test"] in new and each["key"] not in {one["key"] for one in old}]
    return _best(in_issue) + old + _best(added)


def costs(
    request: dict[str, Any], likely: Sequence[Test], others: Sequence[Test], new: set[str], run: Runner
) -> Iterator[dict[str, Any]]:
    example = Example(request["example"], request["modules"])
    chosen = _chosen(request, example, likely, others, new, run)
    changed = [path for path, _ in request["functions"]]
    paths = list(dict.fromkeys([*changed, *(path for each in chosen for path in each["paths"])]))
    meter = ProjectMeter(paths[:MOST_FILES] if chosen else ())
    tests, budget = {test.id: test for test in (*likely, *others)}, Budget(SECONDS)
    for id in dict.fromkeys(each["test"] for each in chosen):
        calls = {each["key"]: each for each in chosen if each["test"] == id}
        if id == ISSUE:
            work = partial(_weigh_example, request, meter, example, list(calls))
        else:
            work = partial(_weigh, request, meter, partial(run, [tests[id]], lambda *_: True), list(calls))
        for key, curves in (in_fork(work, budget.left) or {}).items():
            yield {**calls[key], "is_new": id in new, "curves": curves or {}}
