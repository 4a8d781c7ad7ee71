"""The ids of questions and options. They come from content, so an answer means the same after a push.

Each ends in a check character, which tells a mistyped id from one whose test or outcome has gone.
"""

from judge.errors import InputError
from judge.prose import code
from judge.types.runs import digest

AS_WRITTEN, EITHER, NONE = "a", "either", "none"
_LETTERS = "bcdefghjkmnpqrstuvwxyz"


def _checked(stem: str, salt: str = "") -> str:
    return stem + _LETTERS[int(digest(stem, salt), 16) % len(_LETTERS)]


def question_id(*content: object) -> str:
    return _checked(digest(*content)[:5])


def option_id(question: str, *outcome: object) -> str:
    number = int(digest(*outcome), 16)
    return _checked(_LETTERS[number % len(_LETTERS)] + _LETTERS[number // 100 % len(_LETTERS)], question)


def parse_answer(question: str, option: str) -> tuple[str, str]:
    question, option = (word.strip().strip("`.,:").lower() for word in (question, option))
    if len(question) != 6 or _checked(question[:5]) != question:
        raise InputError(f"{code(question)} is not the id of a question. Copy it from the verdict.")
    if option not in (AS_WRITTEN, EITHER, NONE) and _checked(option[:2], question) != option:
        raise InputError(f"{code(option)} is not an option of {code(question)}. Copy one, or say `either` or `none`.")
    return question, option
