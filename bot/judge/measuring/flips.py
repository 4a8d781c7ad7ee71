"""What a marked condition calls, in the test runner and in each Python that a test starts."""

from __future__ import annotations

import os
from os import write

HOOK = "_judge_flip"
_VARIABLE = "JUDGE_FORCED"


class Flips:
    """Notes which way each condition goes, as `3+` or `3-`, and can force one of them."""

    def __init__(self) -> None:
        self.file = os.open(os.environ["JUDGE_OUT"] + "/conditions", os.O_RDWR | os.O_APPEND | os.O_CREAT)
        self.position = 0
        self.noted: set[tuple[int, bool]] = set()
        forced = os.environ.get(_VARIABLE)
        self.forced = {int(forced[:-1]): forced[-1] == "+"} if forced else {}

    def __call__(self, number: int, value: object) -> object:
        if value is not True and value is not False:  # comparing arrays or columns gives an object
            return value
        if (number, value) not in self.noted:
            self.noted.add((number, value))
            write(self.file, b"%d%s " % (number, b"+" if value else b"-"))
        return self.forced.get(number, value)

    def force(self, number: int, value: bool) -> None:
        self.forced = {number: value}
        os.environ[_VARIABLE] = f"{number}{'+' if value else '-'}"

    def take(self) -> list[tuple[int, bool]]:
        """What any process has noted since this was last asked."""
        text = os.pread(self.file, os.fstat(self.file).st_size - self.position, self.position)
        self.position += len(text)
        self.noted.clear()
        return [(int(word[:-1]), word.endswith(b"+")) for word in set(text.split())]
