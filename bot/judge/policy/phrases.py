"""Phrases that the sentences of several facts share."""

from collections.abc import Iterable

from judge.prose import code, listing
from judge.types.facts import Fact
from judge.types.runs import Case


def quoted(texts: Iterable[str], most: int = 2) -> str:
    return listing(list(dict.fromkeys(code(text, 80) for text in texts)), most)


def test_names(cases: Iterable[Case], most: int) -> str:
    return quoted((case.name or case.classname for case in cases), most)


def its_tests(fact: Fact, most: int = 2) -> str:
    return test_names(fact.tests, most)


def expects(fact: Fact) -> str:
    return f"{its_tests(fact)} {'expect' if len({case.name for case in fact.tests}) > 1 else 'expects'}"


def cause_of(fact: Fact, form: str = ": {}") -> str:
    return form.format(code(fact.values["cause"], 200)) if fact.values["cause"] else ""
