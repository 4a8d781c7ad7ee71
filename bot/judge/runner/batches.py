"""Rivals' tests share one process where they cannot collide, and are told apart again by their tags."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from judge.types.runs import Run, RunSpec


def batches(specs: Iterable[RunSpec]) -> list[list[RunSpec]]:
    groups: defaultdict[object, list[RunSpec]] = defaultdict(list)
    for spec in specs:
        together = (spec.suite, spec.code_key, spec.batch, spec.command, spec.traced, spec.attempt, spec.made_up)
        groups[together if spec.batch else spec.key].append(spec)
    return list(groups.values())


def joined(batch: Sequence[RunSpec]) -> RunSpec:
    if len(batch) == 1:
        return batch[0]
    limits = [spec.timeout for spec in batch if spec.timeout]
    return replace(
        batch[0],
        overlay={path: blob for spec in batch for path, blob in spec.overlay.items()},
        test_files=tuple(sorted(path for spec in batch for path in spec.test_files)),
        # A batch that needs longer is split, and then each part gets its own time.
        timeout=max(limits, default=None),
    )


def share_of(run: Run, spec: RunSpec) -> Run | None:
    """One author's part of a batch's results; None if the batch died before it."""
    cases = tuple(case for case in run.cases or () if spec.tag in case.id)
    if run.setup_failed:
        return run
    if run.limit or not cases:
        return None
    records = {name: text for name, text in run.records.items() if spec.tag in name}
    return replace(run, cases=cases, records=records, log="")
