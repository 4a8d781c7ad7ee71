"""The judge's sentences: our own words, with other people's text only ever inside `code spans`.

Reports rely on that: they split a sentence at its backticks and escape each part for its medium.
"""

import difflib
import re
from collections.abc import Iterable, Sequence

_PULL_REQUEST = re.compile(r"#[0-9]{1,10}")
_SPACING = re.compile(r"""('[^'\n]*'|"[^"\n]*")|\s+""")  # spaces between quotes are part of a value


def one_line(text: str, limit: int = 120) -> str:
    """Text with no line break or control character, shortened in the middle."""
    printable = "".join(char if char.isprintable() else "\n" for char in text[: limit * 20])
    flat = _SPACING.sub(lambda found: found[1] or " ", printable).strip()
    return flat if len(flat) <= limit else f"{flat[: limit // 2]}…{flat[-(limit - limit // 2 - 1) :]}"


def code(text: str, limit: int = 120) -> str:
    """Other people's text as a code span that it cannot leave."""
    inner = one_line(text, limit).replace("`", "'")
    return f"`{inner or '(empty)'}`"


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
