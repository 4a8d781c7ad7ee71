"""The classes of time complexity, and the ways in which people write them."""

import re
from enum import IntEnum


class Tier(IntEnum):
    CONSTANT = 0
    LOGARITHMIC = 1
    LINEAR = 2
    LINEARITHMIC = 3
    QUADRATIC = 4
    CUBIC = 5
    EXPONENTIAL = 6

    def __str__(self) -> str:
        return ("O(1)", "O(log n)", "O(n)", "O(n log n)", "O(n^2)", "O(n^3)", "O(2^n)")[self]


_TERMS = {
    "1": Tier.CONSTANT,
    "L": Tier.LOGARITHMIC,
    "n": Tier.LINEAR,
    "nL": Tier.LINEARITHMIC,
    "nn": Tier.QUADRATIC,
    "n2": Tier.QUADRATIC,
    "nnn": Tier.CUBIC,
    "n3": Tier.CUBIC,
    "2n": Tier.EXPONENTIAL,
    "n2n": Tier.EXPONENTIAL,
    "n!": Tier.EXPONENTIAL,
}
_WORDS = {tier.name.lower(): tier for tier in Tier}


def parse_tier(text: str) -> Tier | None:
    """The tier that `O(n²)`, `n**2` or `O(m * n)` names, taking every size to be n; None if it is off the ladder."""
    plain = "".join(text[:200].lower().split()).translate(str.maketrans("²³ⁿ", "23n", "·×*₂"))
    if plain in _WORDS:
        return _WORDS[plain]
    if plain.isalpha() and plain not in ("n", "logn", "nlogn"):
        return None  # a word, not a product of sizes
    plain = re.sub(r"^[oθ]\((.*)\)$", r"\1", plain)
    plain = re.sub(r"(?:log2?|lg)(?:\([a-z](?:\+[a-z])?\)|[a-z])", "L", plain)
    plain = re.sub(r"\([a-z]\+[a-z]\)|[a-z]", "n", plain)
    # Without its caret, 2n is twice n.
    terms = [_TERMS.get(term.replace("^", "")) for term in plain.split("+")]
    if "2n" in plain and not re.search(r"\^|\*\*|ⁿ", text):
        return None
    return None if None in terms else max(tier for tier in terms if tier is not None)
