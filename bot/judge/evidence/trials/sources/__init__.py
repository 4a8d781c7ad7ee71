"""Each source names inputs, and says who vouches for them. To add one, list it here."""

from collections.abc import Callable, Iterable

from judge.evidence.context import Context
from judge.evidence.trials.inputs import Inputs
from judge.evidence.trials.sources.examples import issue_examples
from judge.evidence.trials.sources.rivals import new_tests
from judge.evidence.trials.sources.snippets import models_inputs, tried_inputs
from judge.evidence.trials.sources.suite import acceptance_tests, broken_base_tests, mended_base_tests
from judge.evidence.trials.sources.varied import varied_base_tests, varied_new_tests

SOURCES: tuple[Callable[[Context], Iterable[Inputs]], ...] = (
    acceptance_tests,
    broken_base_tests,
    mended_base_tests,
    tried_inputs,
    issue_examples,
    new_tests,
    models_inputs,
    varied_base_tests,
    varied_new_tests,
)
