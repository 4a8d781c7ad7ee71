"""What the tracer saw while new tests ran: which changed lines they reach, and objects that equal anything."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from judge.evidence.base_files import Located
from judge.evidence.base_tests import still_running
from judge.evidence.candidate_files import CandidateFiles
from judge.evidence.context import Context, each_candidate
from judge.evidence.own_tests import excerpt_run, excerpts, own_tests
from judge.evidence.rival_tests import equal_to_anything, rival_tests, traces_in
from judge.evidence.trials.versions import own_line
from judge.languages import language_of
from judge.prose import name
from judge.types.facts import Fact
from judge.types.runs import Overlay, Run

_TAG = "_jmaintainer"
_MOST_TO_TRACE = 20


@each_candidate
def traces(context: Context, candidate: CandidateFiles) -> Iterator[Fact]:
    own = excerpt_run(context, candidate)
    # Only a run that holds no rival's file can accuse: a rival's test could write the tracer's record itself.
    if path := equal_to_anything(own, candidate.tag, candidate):
        yield Fact("equals-anything", path=path)
    tests = own_tests(context, candidate)
    # Where its own tests could not run under the tracer, the count would be too low.
    if tests.excerpted or not tests.passing:
        rivals = [each for each in rival_tests(context) if each.files and each.author.code != candidate.code]
        rivals = rivals if candidate.label in {each.label for each in still_running(context)} else []
        theirs = [(run, each.author.tag) for each in rivals if (run := context.runs.get(each.spec(candidate)))]
        yield from _unexercised([(own, candidate.tag), *theirs], candidate)


def _unexercised(runs: Sequence[tuple[Run, str]], candidate: CandidateFiles) -> Iterator[Fact]:
    seen = [record.get("lines") for run, tag in runs for record in traces_in(run, tag)]
    changed = reached = 0
    places = []
    for change in candidate.source_changes if seen else ():
        if change.after and (language := language_of(change.path)):
            lines = language.executable_lines(change.path, change.after.text).intersection(change.added)
            listed = (trace.get(change.path) for trace in seen if isinstance(trace, dict))
            numbers = {line for each in listed if isinstance(each, list) for line in each if isinstance(line, int)}
            ran = {own_line(change, line) for line in numbers}
            changed, reached = changed + len(lines), reached + len(lines & ran)
            places += [f"{change.path}:{min(lines - ran)}"] if lines - ran else []
    if places:
        yield Fact("unexercised", values={"lines_run": reached, "lines_changed": changed, "places": places})


def traced_again(
    context: Context, candidate: CandidateFiles, files: Overlay, places: Iterable[Located | None]
) -> Iterator[Fact]:
    """Run the maintainer's tests that it turns green once more, under the tracer."""
    keep: dict[str, dict[str, object]] = {}
    for place in islice(places, _MOST_TO_TRACE):
        if place and place.definition:
            keep.setdefault(place.path, {})[place.definition.name] = None
    extra = excerpts({path: files.get(path) or context.base.read(path) for path in keep}, keep, _TAG)
    if extra and candidate.traced:
        overlay, why = {**candidate.base_settings, **files, **extra}, f"the tests that {name(candidate.label)} fixes"
        run = context.runs.get(
            context.runs.some(candidate.code, overlay, list(extra), traced=candidate.traced, about=why)
        )
        if run is None:
            yield Fact("not-gathered", candidate=candidate.label)
        elif path := equal_to_anything(run, _TAG, candidate):
            yield Fact("equals-anything", path=path, candidate=candidate.label)
