"""The questions of one review: how many are left, what they cost, and which were lost."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from judge.llm.client import CallError, Message, ModelClient
from judge.prose import count
from judge.types.verdict import ModelReview

T = TypeVar("T")

FAILURES_IN_A_ROW = 3  # after which the endpoint is taken to be down


class CallBudget:
    def __init__(self, client: ModelClient, max_calls: int, earlier: ModelReview | None = None) -> None:
        """`earlier` is what another job has spent on the same verdict."""
        earlier = earlier or ModelReview(model=client.model)
        self._client = client
        self._lost: Counter[str] = Counter()
        self._failures = 0
        # A cached reply uses up a question too, so that a second run asks the same ones.
        self.left = max_calls - earlier.calls
        self.calls = earlier.calls
        self.tokens = earlier.tokens
        self.notes = list(earlier.problems)

    @property
    def gave_up(self) -> bool:
        return self._failures >= FAILURES_IN_A_ROW

    def ask(self, messages: Sequence[Message], parse: Callable[[str], T | None]) -> T | None:
        """The parsed answer, or None if the call was lost. Only an answer that parses is cached."""
        if self.left < 1 or self.gave_up:
            return None
        self.left -= 1
        if (saved := self._client.recall(messages)) and (answer := parse(saved)) is not None:
            return answer
        self.calls += 1
        try:
            reply = self._client.ask(messages)
        except CallError as error:
            self._lost[str(error)] += 1
            self._failures += 1
            return None
        self._failures = 0
        self.tokens += reply.tokens
        text = re.sub(r"\A\s*<think>.*?</think>", "", reply.text, flags=re.DOTALL)
        if (answer := parse(text)) is None:
            self._lost["the reply was not in the form asked for"] += 1
        else:
            self._client.remember(messages, text)
        return answer

    def review(self) -> ModelReview:
        sentences = [f"Lost {count(times, 'call')} to the model: {cause}." for cause, times in self._lost.items()]
        if self.gave_up:
            sentences.append(f"After {FAILURES_IN_A_ROW} failures in a row, the model was asked nothing more.")
        problems = tuple(dict.fromkeys([*self.notes, *sentences]))
        return ModelReview(model=self._client.model, calls=self.calls, tokens=self.tokens, problems=problems)
