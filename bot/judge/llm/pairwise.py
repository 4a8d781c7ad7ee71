"""The model's opinion of two candidates, asked in both orders."""

from collections.abc import Mapping

import msgspec

from judge.llm import prompts
from judge.llm.budget import CallBudget
from judge.prose import one_line
from judge.types.verdict import Comparison

MAX_REASON = 400


class _Answer(msgspec.Struct):
    winner: str
    reason: str = ""


def _parse(text: str) -> _Answer | None:
    """Models like to wrap the object in a fence or a sentence."""
    try:
        answer = msgspec.json.decode(text[text.index("{") : text.rindex("}") + 1], type=_Answer)
    except (ValueError, RecursionError):
        return None
    winner = answer.winner.strip().lower()
    return _Answer(winner, one_line(answer.reason, MAX_REASON)) if winner in ("a", "b", "tie") else None


def compare(
    budget: CallBudget, issue: str, first: str, second: str, sides: Mapping[str, tuple[str, str]]
) -> Comparison | None:
    """None if either call is lost. In the reason that is kept, A is `first` and B is `second`."""
    forward = budget.ask(prompts.comparison(issue, sides[first], sides[second]), _parse)
    backward = forward and budget.ask(prompts.comparison(issue, sides[second], sides[first]), _parse)
    if not forward or not backward:
        return None
    match forward.winner, backward.winner:
        case "a", "b":
            return Comparison(first=first, second=second, winner=first, reason=forward.reason)
        case "b", "a":
            return Comparison(first=second, second=first, winner=second, reason=backward.reason)
        case "tie", "tie":
            return Comparison(first=first, second=second, winner=None, reason=forward.reason)
        case _:
            answers = f"{forward.winner.upper()}, then {backward.winner.upper()} with the patches swapped"
            return Comparison(first=first, second=second, winner=None, reason=answers)
