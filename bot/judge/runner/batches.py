"""Inputs for one version of the code share one start, and are told apart again by their tags."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from judge.types.runs import Run, RunSpec


def batches(specs: Iterable[RunSpec], connected: bool) -> list[list[RunSpec]]:
    """`connected` says that tests have the network or services, which made-up inputs must not share."""
    groups: defaultdict[object, list[RunSpec]] = defaultdict(list)
    for spec in specs:
        together = (spec.suite, spec.code_key, spec.batch, spec.command, spec.traced, spec.made_up and connected)
        groups[together if spec.batch else spec.key].append(spec)
    return list(groups.values())


def joined(batch: Sequence[RunSpec]) -> RunSpec:
    if len(batch) == 1:
        return batch[0]
    # A repeat has the other order, so what one author's test leaves behind cannot fail another's twice.
    ordered = sorted(batch, key=lambda spec: spec.tag, reverse=any(spec.attempt for spec in batch))
    ordered.sort(key=lambda spec: spec.made_up)  # last, since they may spoil the files
    first = ordered[0].about
    return replace(
        ordered[0],
        overlay={path: blob for spec in ordered for path, blob in spec.overlay.items()},
        test_files=tuple(dict.fromkeys(path for spec in ordered for path in spec.test_files)),
        # A batch that needs longer is split, and then each part gets its own time.
        timeout=max((spec.timeout for spec in batch if spec.timeout), default=None),
        made_up=ordered[-1].made_up,
        about=first if all(spec.about == first for spec in batch) else f"the trials on {first.partition(' on ')[2]}",
    )


def share_of(run: Run, spec: RunSpec, batch: Sequence[RunSpec]) -> Run | None:
    """One author's part of a batch's results; None if the batch died before it. The base's tests have no tag."""
    tags = {each.tag for each in batch if each.tag}

    def is_own(name: str) -> bool:
        return spec.tag in name if spec.tag else not any(tag in name for tag in tags)

    cases = tuple(case for case in run.cases or () if is_own(case.id))
    records = {name: text for name, text in run.records.items() if is_own(name)}
    if run.setup_failed:
        return run
    if run.limit or not (cases if spec.test_files else records):
        return None
    return replace(run, cases=cases, records=records, log="")
