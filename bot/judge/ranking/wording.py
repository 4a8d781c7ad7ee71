"""Small pieces that the ranking's sentences share."""


def sentence(lead: str, detail: str = "") -> str:
    """`Lead: detail.`, where the detail was written to stand alone and may be empty."""
    detail = detail.strip().removesuffix(".")
    if not detail:
        return f"{lead}."
    is_plain_word = detail[1:2] == " " or detail.split()[0][1:].islower()
    return f"{lead}: {detail[0].lower() + detail[1:] if is_plain_word else detail}."


def figure(number: float) -> str:
    """A method's score, with no more digits than a reader needs."""
    return f"{round(number, 3 if abs(number) < 10 else 1) + 0:g}"
