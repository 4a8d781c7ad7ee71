"""The judge's sentences: our own words, with other people's text only ever inside `code spans`.

The spans are CommonMark's, so they can hold backticks. Reports split a sentence at them, with `CODE_SPAN`, and escape
each part for its medium.
"""

import difflib
import re
from collections.abc import Iterable, Sequence
from itertools import count as count_from

CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_PULL_REQUEST = re.compile(r"#[0-9]{1,10}")
_SPACING = re.compile(r"""('[^'\n]*'|"[^"\n]*")|\s+""")  # spaces between quotes are part of a value


def one_line(text: str, limit: int = 120) -> str:
    """Text with no line break or control character, shortened in the middle."""
    printable = "".join(char if char.isprintable() else "\n" for char in text[: limit * 20])
    flat = _SPACING.sub(lambda found: found[1] or " ", printable).strip()
    return _shortened(flat, limit)


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-(limit - limit // 2 - 1) :]}"


def code(text: str, limit: int = 120) -> str:
    """Other people's text as a code span that it cannot leave. Several lines are joined into one."""
    return value(one_line(text, limit) if "\n" in text or "\r" in text else text, limit)


def value(text: str, limit: int = 120) -> str:
    """As `code`, where every character matters: a line break, like all that cannot be seen, is shown by its escape."""
    visible = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in _shortened(text, limit))
    return span(_shortened(visible, limit) or "(empty)")


def span(text: str) -> str:
    """The code span that CommonMark reads as exactly this line of text."""
    taken = {len(run) for run in re.findall("`+", text)}
    fence = "`" * next(length for length in count_from(1) if length not in taken)
    needs_padding = text.startswith("`") or text.endswith("`") or _is_padded(text)
    return f"{fence} {text} {fence}" if needs_padding else f"{fence}{text}{fence}"


def text_of(found: re.Match[str]) -> str:
    """What a match of `CODE_SPAN` holds."""
    return found[2][1:-1] if _is_padded(found[2]) else found[2]


def _is_padded(text: str) -> bool:
    """CommonMark takes one space off each end of such a span."""
    return text.startswith(" ") and text.endswith(" ") and bool(text.strip(" "))


def name(label: str) -> str:
    """A candidate's label: a pull request's number stays a link, anything else is a code span."""
    return label if _PULL_REQUEST.fullmatch(label) else code(label)


def place(path: str, line: int) -> str:
    return code(f"{path}:{line}" if line else path)


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def listing(items: Sequence[str], most: int = 3) -> str:
    """`a`, `a and b`, `a, b and c`, or `a, b, c and 4 more`."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def names(labels: Iterable[str], most: int = 3) -> str:
    """One name is no longer than "1 more"."""
    ordered = sorted(labels, key=lambda label: (len(label), label))
    return listing([name(label) for label in ordered], most + (len(ordered) == most + 1))


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the right spelling nearest to a wrong one."""
    nearest = difflib.get_close_matches(word[:100], list(choices), n=1, cutoff=0)
    return f"Did you mean {code(nearest[0])}?" if nearest else ""


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def headed(lead: str, detail: str = "") -> str:
    """`Lead: detail.`, where the detail was written to stand alone and may be empty."""
    detail = detail.strip().removesuffix(".")
    if not detail:
        return f"{lead}."
    is_plain_word = detail[1:2] == " " or detail.split()[0][1:].islower()
    return f"{lead}: {detail[0].lower() + detail[1:] if is_plain_word else detail}."
