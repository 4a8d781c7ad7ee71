"""Which result an issue states for each of its examples. A false one stops a right patch, so doubt gives none.

Beside the text, only the base is consulted: what it gives is the fault as it was seen, and never the wish.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from judge.evidence.examples.claims import Claim, Mood, as_output, claims_in, mood_of, moods, wished_beside
from judge.evidence.examples.extract import Example
from judge.evidence.examples.values import RAISES, error_of, is_exactly, is_literal, is_roughly
from judge.types.trials import Behaviour

Bases = Mapping[Example, Behaviour]  # what the base does with each example
_OF_THE_MACHINE = re.compile(
    r"version|platform|environ|random|uuid|\b(?:now|today|time|id|hash|getcwd|getsizeof)\(", re.I
)


def mood_at(example: Example, issue: str) -> Mood:
    own = mood_of(example.remark)
    return moods(issue).get(example.line, Mood.PLAIN) if own is Mood.PLAIN else own


def _asked_beside(example: Example, issue: str) -> str:
    """In so many words: by a comment, by a sentence about this very call, or by a session under "Expected"."""
    if value := wished_beside(example.remark) or wished_beside(example.shown.partition("\n")[0]):
        return value
    about_it = {each.value for each in claims_in(issue) if each.mood is Mood.WANTED and each.subject == example.code}
    if len(about_it) == 1:
        return about_it.pop()
    output = as_output(example.shown)
    is_a_value = is_literal(output) or output.startswith(RAISES) or example.shown != example.remark
    return output if is_a_value and mood_at(example, issue) is Mood.WANTED else ""


def _shown_beside(example: Example, issue: str) -> str:
    """A bare `5` or `# => 5` that the base does not give is a wish, unless it may come from the reporter's machine."""
    output = as_output(example.shown)
    if not is_literal(output) or example.is_pasted or mood_at(example, issue) is not Mood.PLAIN:
        return ""
    has_arguments = re.search(r"\([^)]", example.code)
    is_built_here = any(re.search(rf"\b{name} *=[^=]", issue) for name in re.findall(r"^\w+", example.code))
    return output if (has_arguments or is_built_here) and not _OF_THE_MACHINE.search(example.code) else ""


def _has_result(base: Behaviour) -> bool:
    return bool(base.text) and not base.lacks_name and (not error_of(base) or bool(base.place))


def _meant_by(claim: Claim, after: int, bases: Bases, issue: str) -> Example | None:
    """The one example that a value which stands apart can be about. `after` is the line of the value before it."""
    results = [
        each
        for each, base in bases.items()
        if _has_result(base) and each.code != claim.value and mood_at(each, issue) is not Mood.FINE
        if not claim.subject or re.search(rf"\b{re.escape(claim.subject.removesuffix('()'))}\(", each.code)
    ]
    before = [each for each in results if after < each.line <= claim.line]
    near = before or (results if after < 0 else [])
    if seen := [each.value for each in claims_in(issue) if each.mood is Mood.SEEN]:
        near = [each for each in near if any(is_roughly(bases[each], v) for v in (*seen, as_output(each.shown)))]
    elif any(not _has_result(base) and base.text for each, base in bases.items() if each.line <= claim.line):
        return None  # it may be about one that cannot run
    return near[-1] if len({each.code for each in near}) == 1 else None


def _apart(bases: Bases, issue: str) -> Iterator[tuple[Example, str]]:
    wishes = [each for each in claims_in(issue) if each.mood is Mood.WANTED]
    taken = {_asked_beside(each, issue) for each in bases}
    for claim in (each for each in wishes if each.value not in taken):
        after = max((each.line for each in wishes if each.line < claim.line), default=-1)
        is_alone = all(each.value == claim.value for each in wishes if each.line == claim.line)
        if is_alone and (example := _meant_by(claim, after, bases, issue)):
            yield example, claim.value


def asked_results(bases: Bases, issue: str) -> dict[Example, str]:
    """Every result that the issue asks for, also where the base gives it already."""
    found = dict(_apart(bases, issue))
    return found | {each: value for each in bases if (value := _asked_beside(each, issue))}


def stated_results(bases: Bases, issue: str) -> dict[Example, str]:
    """Those that the base does not give."""
    asked = asked_results(bases, issue)
    found = {}
    for example, base in bases.items():
        same_call = [each for each in bases if each.code == example.code]
        if example in asked:
            # `5.0` in place of `5` is a fault only where the issue shows both.
            shows_base = any(is_exactly(base, value) for value in _seen(same_call, issue))
            is_met = is_exactly(base, asked[example]) or (is_roughly(base, asked[example]) and not shows_base)
            found[example] = "" if is_met else asked[example]
        elif base.text and asked.keys().isdisjoint(same_call):
            value = _shown_beside(example, issue)
            found[example] = "" if is_roughly(base, value) else value
    return {example: value for example, value in found.items() if value}


def _seen(examples: Sequence[Example], issue: str) -> Iterator[str]:
    yield from (as_output(each.shown) for each in examples)
    yield from (each.value for each in claims_in(issue) if each.mood is Mood.SEEN)
