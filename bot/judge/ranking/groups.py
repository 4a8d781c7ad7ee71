"""Connected groups."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def connected(items: Sequence[T], linked: Callable[[T, T], bool]) -> list[list[T]]:
    """Single linkage: two items share a group if a chain of links joins them."""
    groups: list[list[T]] = []
    for item in items:
        apart, joined = [], [item]
        for group in groups:
            if any(linked(item, member) for member in group):
                joined += group
            else:
                apart.append(group)
        groups = [*apart, joined]
    return groups
