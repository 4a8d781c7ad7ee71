"""The ids of questions and options. They come from content, so an answer means the same after a push.

Each ends in a check character, which tells a mistyped id from one whose test or outcome has gone.
"""

from string import ascii_lowercase

from judge.errors import InputError
from judge.prose import code
from judge.types.runs import digest

AS_WRITTEN, EITHER, NONE = "a", "either", "none"
LETTERS = tuple(ascii_lowercase)  # how options are shown and typed: by their place in the question
_CONSONANTS = "bcdefghjkmnpqrstuvwxyz"


def _checked(stem: str, salt: str = "") -> str:
    return stem + _CONSONANTS[int(digest(stem, salt), 16) % len(_CONSONANTS)]


def question_id(*content: object) -> str:
    return _checked(digest(*content)[:5])


def option_id(question: str, *outcome: object) -> str:
    number = int(digest(*outcome), 16)
    return _checked(_CONSONANTS[number % len(_CONSONANTS)] + _CONSONANTS[number // 100 % len(_CONSONANTS)], question)


def parse_answer(question: str, option: str) -> tuple[str, str]:
    question, option = (word.strip().strip("`.,:").lower() for word in (question, option))
    if len(question) != 6 or _checked(question[:5]) != question:
        raise InputError(f"{code(question)} is not the id of a question. Copy it from the verdict.")
    if option not in (*LETTERS, EITHER, NONE) and _checked(option[:2], question) != option:
        raise InputError(f"{code(option)} is not an option of {code(question)}. Copy one, or say `either` or `none`.")
    return question, option
