"""Does what `request.json` asks, and appends one line of JSON for each answer to `$JUDGE_OUT/answers`."""

from __future__ import annotations

import gc
import json
import os

from .calling import Program
from .isolation import Isolation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

SERIES_SECONDS = 10  # only for work that the counts cannot cut off, such as sleeping
MAX_ANSWER_BYTES = 32 << 20  # past this the job ends, and the judge asks for the rest in another


def answers() -> Iterator[bytes]:
    """In order: whether the file loads, each call, the counted sites, each series."""
    with open("request.json", "rb") as file:  # noqa: PTH123 - importing pathlib would slow every fork
        request = json.load(file)
    program = Program(request["source"], request["entrypoint"])
    isolation = Isolation(request["result_bytes"], request["self_contained"])
    # Frozen objects are not visited by a child's collector, so their pages are not copied.
    gc.freeze()
    [loaded] = isolation.map(lambda _: program.check(), [None], request["seconds"])
    yield loaded
    if json.loads(loaded).get("problem"):
        return
    yield from isolation.map(program.call, request["calls"], request["seconds"])
    if request["series"]:
        from .climbing import SolutionMeter

        try:
            meter = SolutionMeter(program)
        except (RecursionError, SyntaxError, ValueError, MemoryError):
            yield b"[]"
            return
        yield json.dumps(meter.sites).encode()
        for line in isolation.map(meter.climb, request["series"], SERIES_SECONDS):
            yield line
            if line.startswith(b'{"problem": "timeout"'):
                return


def main() -> None:
    descriptor = os.open(os.environ.pop("JUDGE_OUT") + "/answers", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.register_at_fork(after_in_child=lambda: os.dup2(1, descriptor))
    with os.fdopen(descriptor, "wb") as file:
        for line in answers():
            file.write(line + b"\n")
            file.flush()
            if file.tell() > MAX_ANSWER_BYTES:
                break
    os._exit(0)


if __name__ == "__main__":
    main()
