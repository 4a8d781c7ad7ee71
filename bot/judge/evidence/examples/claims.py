"""What an issue says about results: which it wants, and which it saw. Only its text is read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from textwrap import dedent

from judge.evidence.examples.extract import Block, blocks_of
from judge.evidence.examples.values import RAISES, STRING, is_literal


class Mood(Enum):
    PLAIN = auto()
    WANTED = auto()  # "Expected behaviour"
    SEEN = auto()  # "Actual behaviour"
    FINE = auto()  # "This works as expected"


@dataclass(frozen=True)
class Claim:
    value: str
    line: int
    mood: Mood = Mood.WANTED
    subject: str = ""  # the code or the name that it is said of; empty for "it" or "the result"


_HEADING = re.compile(r"\s*(?:#{1,6} +.+|\*\*[^*]+\*\*:?\s*)")
_CUES = (
    (Mood.FINE, r"as (?:expected|intended|it should)|(?<!not )\b(?:works|is (?:fine|correct|ok)|rightly|correctly)\b"),
    (Mood.SEEN, r"\b(?:actual|current|but\b|however|wrong|incorrect|unexpected|should not|shouldn't|observed)"),
    (Mood.WANTED, r"\b(?:expect|desired|should|want|would like|ideally)"),
    (Mood.SEEN, r"\b(?:got|get|bug|reproduc|did you do|happen|instead|output|result|before|version|today)"),
)
_VALUE = (
    rf"(?P<value>`[^`]+`|{STRING}|\[.*?\]+|\(.*?\)+|\{{.*?\}}+|-?\d+(?:\.\d+)?(?:e-?\d+)?"
    r"|(?-i:True|False|None|true|false|null|undefined))"
    # Anything else after it, such as "items", "or 6" or "if it is empty", changes what is said.
    r"(?!,? (?:or|if|when|unless|for)\b)"
    r"(?=\s*$|[.;!)](?:\s|$)|, [a-z]| \(| (?:but|instead|not|rather|here|too|got|because|since|as|and [a-z]+)\b)"
)
_ERROR = r"(?:an? )?`?(?:\w+\.)*(?P<error>(?-i:[A-Z]\w*(?:Error|Exception)))\b(?!`?,? (?:or|if|when|unless)\b)"
_SUBJECT = r"(?:(?P<subject>`[^`]+`|[\w.]+) )?"
_YIELD = r"(?:return|give|print|output|produce|yield|equal|evaluate to|result in)"
_RAISE = r"(?:raise|throw|fail with)"
_NOUN = r"(?:output|result|value|answer|behaviou?r)"
_OUTCOME = rf"(?:(?:be|{_YIELD})(?: equal to)?:? +{_VALUE}|{_RAISE} +{_ERROR})"
_IN_COMMENTS_ONLY = re.compile(rf"\b(?:want(?:ed)?|correct(?: is)?):? +{_VALUE}", re.IGNORECASE)
_WANTS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_SUBJECT}\b(?:should|must|ought to|is (?:supposed|expected) to)(?: instead| really)? {_OUTCOME}",
        rf"\bexpect(?:ed)? (?:the )?{_SUBJECT}to {_OUTCOME}",
        rf"(?<!as )\bexpect(?:ed|ing)?(?: {_NOUN})?(?: to (?:get|see)| is| was)?:? +(?:{_VALUE}|{_ERROR})",
        rf"{_SUBJECT}\b(?:returns|gives|prints) (?:`[^`]+`|\S+),? (?:instead of|rather than) {_VALUE}",
    )
)
_DOES = re.compile(rf"{_SUBJECT}\b(?:{_YIELD}s:? +{_VALUE}|{_RAISE}s +{_ERROR})", re.IGNORECASE)
_SAW = re.compile(rf"\b(?:actual(?: {_NOUN})?|got|get|returns|returned|gives|prints):? +{_VALUE}", re.IGNORECASE)
_ANY_RESULT = re.compile(rf"it|this|that|which|but|and|so|call|function|method|code|example|{_NOUN}", re.IGNORECASE)
_DOUBT = re.compile(
    r"\?|\b(?:maybe|perhaps|probably|either|might|not sure|don't|do not|didn't|if|unless|e\.g)\b", re.IGNORECASE
)
_ANNOUNCES = re.compile(rf"expect|desired|should {_YIELD}|should be:|actual|current|\bg[eo]t\b|{_NOUN}", re.IGNORECASE)
_CODE = re.compile(r"^(?:>>>|In \[|\$ |@@ |(?:import|from|assert|const|let|def) |\w+ = )|\).*(?:#|//)", re.MULTILINE)
_ERROR_LINE = re.compile(r"^\s*(?:E +)?(?:\w+\.)*(\w*(?:Error|Exception))(?::|$)")


def mood_of(text: str) -> Mood:
    return next((mood for mood, cue in _CUES if re.search(cue, text, re.IGNORECASE)), Mood.PLAIN)


def _claim(found: re.Match[str], line: int, mood: Mood = Mood.WANTED) -> Claim:
    parts = found.groupdict()
    subject = parts.get("subject") or ""
    value = RAISES + parts["error"] if parts.get("error") else parts["value"].strip("`")
    return Claim(value, line, mood, "" if _ANY_RESULT.fullmatch(subject) else subject.strip("`"))


def wishes_in(text: str, line: int = 0) -> list[Claim]:
    """Phrases such as "should return 5". An error's own "expected 2, got 3" is none."""
    if _ERROR_LINE.match(text):
        return []
    sentences = re.split(r"(?<=[.?!])\s+(?=[A-Z`])", text.replace("**", ""))
    sure = (each for each in sentences if not _DOUBT.search(re.sub(rf"`[^`]+`|(?<!\w)(?:{STRING})", "", each)))
    found = (_claim(each, line) for sentence in sure for pattern in _WANTS for each in pattern.finditer(sentence))
    return [each for each in found if "..." not in each.value and "…" not in each.value]


def wished_beside(remark: str) -> str:
    """The value that a comment on an example asks for. It has no other subject, so it may leave out more."""
    values = {each.value for each in wishes_in(remark) if not each.subject.isidentifier()}
    values |= {_claim(each, 0).value for each in _IN_COMMENTS_ONLY.finditer(remark) if not _DOUBT.search(remark)}
    return values.pop() if len(values) == 1 else ""


def as_output(text: str) -> str:
    """What is shown as an output, without the remark or the prose that follows it."""
    lines = text.strip().split("\n")
    if errors := [found[1] for line in lines if (found := _ERROR_LINE.match(line))]:
        return RAISES + errors[-1]
    is_followed_by_prose = len(lines) > 1 and re.match(r"[A-Z][a-z]*,? \w+ \w+", lines[1])
    first = re.split(r"\s+(?:#|//|<-)", lines[0])[0]
    return first if is_literal(first) and (len(lines) == 1 or is_followed_by_prose) else text.strip()


def _is_prose(line: str) -> bool:
    return bool(re.match(r"[-*]? ?[A-Za-z`*]", line)) and (line.endswith(":") or len(line.split()) >= 4)


@cache
def moods(issue: str) -> dict[int, Mood]:
    """By line, what the sentence before it, or else its heading, says of it. The title says nothing."""
    found, section, mood = {}, Mood.PLAIN, Mood.PLAIN
    for block in blocks_of(issue):
        for number, line in enumerate(block.lines, block.start):
            if block.language is None and _HEADING.fullmatch(line):
                section = mood = mood_of(line) if number or len(line.split()) < 4 else Mood.PLAIN
            elif block.language is None and _is_prose(line) and (number or line.endswith(":")):
                mood = section if mood_of(line) is Mood.PLAIN else mood_of(line)
                mood = Mood.SEEN if mood is Mood.WANTED and _DOUBT.search(line) else mood
            found[number] = mood
    return found


def _in_prose(line: str, number: int, mood: Mood, is_announced: bool) -> Iterator[Claim]:
    wishes = wishes_in(line, number)
    yield from wishes
    if mood is Mood.WANTED and mood_of(line) is Mood.PLAIN and not _DOUBT.search(line):
        yield from (_claim(each, number) for each in _DOES.finditer(line))
    elif not _ERROR_LINE.match(line):
        yield from (_claim(each, number, Mood.SEEN) for each in _SAW.finditer(line.replace("**", "")))
    alone = re.fullmatch(r"`([^`]+)`\.?", line.strip())
    if is_announced and (alone or is_literal(line)):
        yield Claim(alone[1] if alone else line.strip(), number, mood)


def _in_fence(block: Block, mood: Mood, is_announced: bool) -> Iterator[Claim]:
    text = dedent("\n".join(block.lines)).strip()
    if is_announced and text and not _CODE.search(text):
        yield Claim(as_output(text), block.start, mood)
    for number, line in enumerate(block.lines, block.start):
        if label := re.match(r"(?:#|//)? *((?:expected|actual|got)\b.*)", line.strip(), re.IGNORECASE):
            yield from _in_prose(label[1], number, Mood.PLAIN, is_announced=False)


@cache
def claims_in(issue: str) -> tuple[Claim, ...]:
    """Those that stand apart from the examples. A value alone counts only just after a heading or a colon."""
    found: list[Claim] = []
    by_line, is_announced = moods(issue), False
    for block in (each for each in blocks_of(issue) if each.lines):
        if block.language is not None:
            found += _in_fence(block, by_line[block.start], is_announced)
            is_announced = False
            continue
        for number, line in enumerate(block.lines, block.start):
            if line.strip():
                found += _in_prose(line, number, by_line[number], is_announced)
                is_announced = bool((line.endswith(":") or _HEADING.fullmatch(line)) and _ANNOUNCES.search(line))
    return tuple(each for each in found if each.mood in (Mood.WANTED, Mood.SEEN))
