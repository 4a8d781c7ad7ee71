"""Turning a problem's cases into series of growing inputs."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import count
from statistics import mode
from typing import Any

from judge.measuring.scaling import Style, key_span, largest, length, renamed, scale
from judge.measuring.shapes import COLLECTIONS, Shape, shapes_of
from judge.problems.types import Case, pack

# Close together at first, where exponential growth must show itself.
SIZES = (2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64, 128, 256, 512, 1024)
MATRIX_SIZES = tuple(size for size in SIZES if size <= 64)
NUMBER_SIZES = (*SIZES, *(2**power for power in range(11, 31)))
MAX_SEEDS = 4
HANDY_LENGTH = 16  # a longer case is less fit to grow from, since it must be thinned out for the small sizes
MAX_SERIES_BYTES = 1024 * 1024
_PLAIN = {Shape.NUMBERS, Shape.MATRIX, Shape.TREE, Shape.NUMBER, Shape.FIXED}


class Numbers(Enum):
    """What becomes of a whole number that is passed beside a collection."""

    KEPT = auto()
    GROWN = auto()
    BEYOND = auto()  # larger than any value or small sum of values, so a search for it fails


@dataclass(frozen=True)
class Series:
    inputs: tuple[tuple[int, str], ...]  # n, and the packed arguments
    numbers_grow: bool = False


def _collect(sizes: Iterable[int], make: Callable[[int], tuple[int, list[Any]]], numbers_grow: bool = False) -> Series:
    inputs: dict[int, str] = {}
    for size in sizes:
        try:
            n, arguments = make(size)
            text = pack(arguments)
        except (TypeError, ValueError, AttributeError, LookupError, ArithmeticError, RecursionError):
            break  # this case is not of the shape that the others have
        if len(text) > MAX_SERIES_BYTES:
            break
        if n > max(inputs, default=0):
            inputs[n] = text
    return Series(tuple(inputs.items()), numbers_grow)


def _traits(value: Any) -> tuple[bool, ...]:
    """What sets one case's argument apart from another's, as far as the work done on it goes."""
    if not isinstance(value, list | str):
        return ()
    items = [item if type(item) in (int, float) else math.inf for item in value]
    names = list(map(str, value))
    keys: list[Any] = names if math.inf in items else items
    return keys == sorted(keys), keys == sorted(keys, reverse=True), len(set(names)) == len(names), keys == keys[::-1]


def _factor(size: int, seed_length: int) -> float:
    """Whole multiples keep brackets balanced, and exact doublings keep a rounded logarithm smooth."""
    if size <= max(HANDY_LENGTH, 3 * seed_length):
        return size / seed_length
    return 2 * _factor(size // 2, seed_length) if size > max(64, 6 * seed_length) else round(size / seed_length)


def _next_prime(start: int) -> int:
    return next(n for n in count(start) if all(n % divisor for divisor in range(2, math.isqrt(n) + 1)))


class Inputs:
    """The series for one problem: the usual ones, and harder ones for a solution that those leave in doubt."""

    def __init__(self, cases: Sequence[Case], generated: Series | None = None) -> None:
        self._generated = generated
        valid = [case for case in cases if not case.raises]
        arity = mode(len(case.arguments) for case in valid) if valid else 0
        self._cases = [case for case in valid if len(case.arguments) == arity]
        self._shapes = shapes_of([case.arguments for case in self._cases])

    def _length(self, arguments: Sequence[Any]) -> int:
        return max(map(length, arguments, self._shapes), default=0)

    @cached_property
    def _seeds(self) -> list[list[Any]]:
        """The cases to grow from: one of each kind, the roomiest first."""

        def fitness(case: Case) -> tuple[bool, int, str]:
            n = self._length(case.arguments)
            return n < 3, n if n > HANDY_LENGTH else -n, case.name

        kinds: dict[object, list[Any]] = {}
        for case in sorted(self._cases, key=fitness):
            if self._length(case.arguments) >= (3 if kinds else 1):
                # A yes and a no often take different paths. The answer only picks the case.
                answer = case.expected if isinstance(case.expected, bool) else None
                kinds.setdefault((answer, *map(_traits, case.arguments)), case.arguments)
        return list(kinds.values())[:MAX_SEEDS]

    def _grow(self, seed: list[Any], style: Style, numbers: Numbers) -> Series:
        seed_length = self._length(seed)

        def make(size: int) -> tuple[int, list[Any]]:
            factor = _factor(size, seed_length)
            grown = [scale(value, shape, factor, style) for value, shape in zip(seed, self._shapes, strict=True)]
            if numbers is not Numbers.KEPT:
                self._grow_numbers(grown, seed, factor, numbers)
            return self._length(grown), grown

        flat = {Shape.MATRIX, Shape.GRID}.isdisjoint(self._shapes)
        grows = numbers is not Numbers.KEPT and Shape.GRAPH not in self._shapes
        return _collect(SIZES if flat else MATRIX_SIZES, make, grows)

    def _grow_numbers(self, grown: list[Any], seed: list[Any], factor: float, numbers: Numbers) -> None:
        if Shape.GRAPH in self._shapes:
            # The last argument, if it is a node, moves to the far end of the graph.
            span = key_span(seed[self._shapes.index(Shape.GRAPH)])
            grown[-1] = renamed(grown[-1], math.ceil(factor) - 1, span) if len(seed) > 2 else grown[-1]
            return
        beyond = 4 * max(largest(grown), self._length(grown)) + 1
        for index, value in enumerate(seed):
            if type(value) is int:
                grown[index] = beyond if numbers is Numbers.BEYOND else math.ceil(value * factor)

    def _of_numbers(self, pick: Callable[[int], int], ratios: Sequence[float] = ()) -> Series:
        """For a function of whole numbers, n is the largest, and the others keep their ratio to it."""
        places = [index for index, shape in enumerate(self._shapes) if shape is Shape.NUMBER]
        whole = [case.arguments for case in self._cases if all(type(case.arguments[i]) is int for i in places)]
        if not whole:
            return Series(())
        seed: list[Any] = max(whole, key=lambda call: min(call[index] for index in places))
        top = max(1, *(abs(seed[index]) for index in places))

        def make(size: int) -> tuple[int, list[Any]]:
            n, grown = pick(size), list(seed)
            for order, index in enumerate(places):
                ratio = ratios[order % len(ratios)] if ratios else max(0.25, abs(seed[index]) / top)
                grown[index] = max(1, round(n * ratio))
            return n, grown

        return _collect(NUMBER_SIZES, make)

    def _series(self, styles: Sequence[Style], modes: Sequence[Numbers], seeds: int) -> list[Series]:
        scalars = Shape.NUMBER in self._shapes or Shape.GRAPH in self._shapes
        return [
            self._grow(seed, style, numbers)
            for seed in self._seeds[:seeds]
            for style in styles
            for numbers in (modes if scalars else [Numbers.KEPT])
        ]

    @cached_property
    def usual(self) -> tuple[Series, ...]:
        if self._generated:
            return (self._generated,)
        if Shape.UNKNOWN in self._shapes:
            return ()
        if COLLECTIONS.isdisjoint(self._shapes):
            return _distinct([self._of_numbers(lambda size: size)] if Shape.NUMBER in self._shapes else [])
        styles = [Style.FRESH] if _PLAIN.issuperset(self._shapes) else [Style.FRESH, Style.STRETCHED, Style.TILED]
        return _distinct(self._series(styles, [Numbers.KEPT], MAX_SEEDS) + self._series(styles, [Numbers.GROWN], 2))

    @cached_property
    def harder(self) -> tuple[Series, ...]:
        if self._generated or not self.usual:
            return ()
        if COLLECTIONS.isdisjoint(self._shapes):
            # Primes, all bits set, and the golden ratio are the worst cases of division, halving and Euclid.
            golden = (1.0, 2 / (1 + math.sqrt(5)))
            found = [self._of_numbers(_next_prime), self._of_numbers(lambda size: size - 1)]
            found.append(self._of_numbers(lambda size: size, golden))
        else:
            # Where every case is sorted, order may be a promise that the solutions rely on.
            promised = all(any(_traits(value)[:1] == (True,) for value in seed) for seed in self._seeds)
            styles = [Style.FRESH, Style.STRETCHED, Style.UNIFORM, Style.RISING, Style.DISTINCT]
            styles += [] if promised else [Style.FALLING, Style.TILED]
            found = self._series(styles, [Numbers.KEPT, Numbers.BEYOND], 1)
        return tuple(series for series in _distinct(found) if series not in self.usual)


def _distinct(found: Iterable[Series]) -> tuple[Series, ...]:
    by_inputs: dict[object, Series] = {}
    for series in found:
        if series.inputs:
            by_inputs.setdefault(series.inputs, series)
    return tuple(by_inputs.values())
