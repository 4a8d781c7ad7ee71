"""The calls that a test makes into the project, caught as they start, so that they can be made again larger."""

from __future__ import annotations

import inspect
import sys
from dataclasses import dataclass, field
from types import CellType, CodeType, FrameType, FunctionType
from typing import Any, Callable

from .scaling import Style
from .suite import in_tree
from .values import described, growing, grown

MOST_EVENTS = 100_000  # of one test that are looked at
MOST_CALLS = 50
_AWAITED = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def _short(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:36]}…{text[-3:]}"


class Call:
    def __init__(self, frame: FrameType) -> None:
        self.frame, self.name = frame, frame.f_code.co_name
        names, rest, named_rest, values = inspect.getargvalues(frame)
        count = frame.f_code.co_argcount
        positional = [*(values[name] for name in names[:count]), *(values[rest] if rest else ())]
        named = {**{name: values[name] for name in names[count:]}, **(values[named_rest] if named_rest else {})}
        self.arguments, self.keywords = [*positional, *named.values()], list(named)
        self.grows = growing(self.arguments)
        if names[:1] == ["self"]:
            owner = type(positional[0]).__name__
            self.name = owner if self.name == "__init__" else f"{owner}.{self.name}"
        self._hidden = int(names[:1] in (["self"], ["cls"]))

    @property
    def key(self) -> str:
        """The same on the base, even if a parameter is added."""
        telling = [self.arguments[at] for at in self.grows] or self.arguments
        return f"{self.name} {described(telling, 8)}"[:200]

    @property
    def text(self) -> str:
        prefixes = [""] * (len(self.arguments) - len(self.keywords)) + [f"{name}=" for name in self.keywords]
        parts = [prefix + _short(described(value, 6)) for prefix, value in zip(prefixes, self.arguments)]
        return f"{self.name}({', '.join(parts[self._hidden :])})"

    @property
    def size(self) -> int:
        sized = [self.arguments[at] for at in self.grows if type(self.arguments[at]) is not int]
        return max(map(len, sized), default=len(self.grows))

    def again(self, code: CodeType, size: int, style: Style) -> Callable[[], object]:
        """The same call of `code`, with `size` items; with 0, as it is."""
        values = list(self.arguments)
        for at in self.grows if size else ():
            values[at] = grown(values[at], size, style)
        cells = tuple(CellType(self.frame.f_locals.get(name)) for name in code.co_freevars)
        function = FunctionType(code, self.frame.f_globals, closure=cells)
        count = len(values) - len(self.keywords)
        return lambda: function(*values[:count], **dict(zip(self.keywords, values[count:])))


@dataclass
class Sighting:
    key: str
    name: str
    text: str
    size: int
    reaches: bool = False  # it runs a changed function
    paths: list[str] = field(default_factory=list)  # the project's files that it runs


class Watch:
    """Sees each call that a test makes into the project, and each call of a changed function."""

    def __init__(self, request: dict[str, Any], on_call: Callable[[Call], None] | None = None) -> None:
        self.sources = frozenset(request["sources"])
        self.changed = {(path, name) for path, name in request["functions"]}
        self.on_call = on_call
        self.sightings: dict[str, Sighting] = {}
        self.paths: dict[str, None] = {}
        self._stack: list[tuple[FrameType, Sighting | None]] = []
        self._generators: dict[FrameType, Sighting | None] = {}
        self._events = 0

    def __enter__(self) -> Watch:
        sys.setprofile(self._event)
        return self

    def __exit__(self, *_: object) -> None:
        sys.setprofile(None)

    def _event(self, frame: FrameType, event: str, value: object) -> None:
        if event == "return" and self._stack and self._stack[-1][0] is frame:
            self._stack.pop()
        elif event == "call" and in_tree(frame.f_code.co_filename) in self.sources:
            self._enter(frame, in_tree(frame.f_code.co_filename))
            self._events += 1
            if self._events > MOST_EVENTS:
                sys.setprofile(None)

    def _enter(self, frame: FrameType, path: str) -> None:
        is_changed = (path, frame.f_code.co_name) in self.changed
        if frame in self._generators:
            sighting = self._generators[frame]
        else:
            sighting = self._sight(frame) if is_changed or not self._stack else None
            if frame.f_code.co_flags & inspect.CO_GENERATOR:
                self._generators[frame] = sighting
        self._stack.append((frame, sighting))
        self.paths[path] = None
        for _, running in self._stack:
            if running:
                running.reaches |= is_changed
                running.paths += [] if path in running.paths else [path]

    def _sight(self, frame: FrameType) -> Sighting | None:
        code = frame.f_code
        is_function = code.co_flags & inspect.CO_OPTIMIZED and not code.co_name.startswith("<")
        if not is_function or code.co_flags & _AWAITED or len(self.sightings) >= MOST_CALLS:
            return None
        try:
            call = Call(frame)
        except (KeyError, TypeError):  # a generator that had started before, and has dropped an argument
            return None
        if call.key in self.sightings:
            return None
        self.sightings[call.key] = Sighting(call.key, call.name, call.text, call.size)
        if self.on_call:
            self.on_call(call)
        return self.sightings[call.key]
