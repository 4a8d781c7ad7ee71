"""What the verdict and the status say of `suite: affected`."""

from collections.abc import Iterable

from judge.prose import code, count
from judge.types.facts import Fact

_WHY = {
    "leads": "it led the ranking",
    "matrix": "a job of a matrix cannot know who leads",
    "runner": "the judge cannot select tests for this test command",
    "shared-tests": "it changes the runner, or something that other tests may use",
    "file": "it changes {path}, which any test may depend on",
    "outside": "it changes what {path} does as it loads, or a name that is used widely",
    "shared": "what it changes in {path} is used on import, by a shared fixture or through a cache",
    "unreached": "no test is known to reach {path}",
    "process": "the suite starts a process that any test may use",
    "most": "most of them reach its change",
    "alone": "the affected ones do not run by themselves as they do in the suite",
}


def _tests(fact: Fact) -> str:
    project = fact.values["project"]
    return f"the base's {count(fact.values['total'], 'test')}{project and ' in ' + code(project)}"


def ran_affected(fact: Fact) -> str:
    return f"Ran {fact.values['ran']:,} of {_tests(fact)}: the rest do not reach its change, and keep their results"


def ran_in_full(fact: Fact) -> str:
    return f"Ran all of {_tests(fact)}, since {_WHY[fact.values['why']].format(path=code(fact.path))}"


def tests_run(facts: Iterable[Fact]) -> str:
    """The start of a status, where a long reason cannot crowd it out. Empty under `suite: full`."""
    sizes = [fact.values for fact in facts if fact.id in ("ran-affected", "ran-in-full")]
    ran, total = sum(size["ran"] for size in sizes), sum(size["total"] for size in sizes)
    return f"Ran {ran:,} of {count(total, 'test')}. " if sizes else ""
