"""What the excerpts' probe saw: which changed lines the new tests ran, and objects that equal anything."""

from collections.abc import Iterable, Sequence

from judge.evidence.outcomes import records
from judge.evidence.submission import Submission
from judge.languages import language_of
from judge.model.evidence import Conduct
from judge.model.runs import Run
from judge.model.verdict import Note
from judge.prose import code


def _file(tag: str) -> str:
    return f"trace{tag}.jsonl"


def equal_to_anything(run: Run, tag: str, submission: Submission) -> str:
    """The changed file in which a function returned such an object, if one did."""
    sightings = (str(record.get("equals_anything")) for record in records(run, _file(tag)))
    return next((path for sighting in sightings for path in submission.traced if repr(path) in sighting), "")


def wildcard_notes(runs: Iterable[tuple[Run, str]], submission: Submission) -> Conduct:
    """Pass only runs that hold no rival's file: a rival's test could write the probe's record itself."""
    paths = sorted({path for run, tag in runs if (path := equal_to_anything(run, tag, submission))})
    text = "A function in {} returns an object that is equal to everything, so comparisons with it prove nothing."
    return Conduct(notes=tuple(Note("suspect", text.format(code(path)), holds=True) for path in paths))


def exercised(runs: Sequence[tuple[Run, str]], submission: Submission) -> Conduct:
    traces = [record.get("lines") for run, tag in runs for record in records(run, _file(tag))]
    if not traces:
        return Conduct()
    watched = reached = 0
    unrun = []
    for change in submission.source_changes:
        if change.after and (language := language_of(change.path)):
            lines = language.executable_lines(change.path, change.after.text).intersection(change.added)
            listed = (trace.get(change.path) for trace in traces if isinstance(trace, dict))
            ran = {line for each in listed if isinstance(each, list) for line in each if isinstance(line, int)}
            watched, reached = watched + len(lines), reached + len(lines & ran)
            unrun += [f"{change.path}:{min(lines - ran)}"] if lines - ran else []
    return Conduct(lines_run=reached, lines_watched=watched, unrun=tuple(unrun))
