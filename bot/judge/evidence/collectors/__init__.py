"""Each collector reads runs and gives facts or other observations. To add one, list it here."""

from judge.evidence.collectors.acceptance import acceptance_tests
from judge.evidence.collectors.base_health import base_health
from judge.evidence.collectors.costs import costs
from judge.evidence.collectors.cross_examination import cross_examination
from judge.evidence.collectors.differences import differences
from judge.evidence.collectors.dropped_tests import dropped_tests
from judge.evidence.collectors.examples import examples
from judge.evidence.collectors.expectations import expectations
from judge.evidence.collectors.fixed_base_tests import fixed_base_tests
from judge.evidence.collectors.integrity import integrity
from judge.evidence.collectors.model_tests import model_tests
from judge.evidence.collectors.own_ci import own_ci
from judge.evidence.collectors.red_base import red_base
from judge.evidence.collectors.regressions import regressions
from judge.evidence.collectors.scripts import scripts
from judge.evidence.collectors.search import search
from judge.evidence.collectors.spare_tests import spare_tests
from judge.evidence.collectors.suite_size import suite_size
from judge.evidence.collectors.traces import traces
from judge.evidence.collectors.unchecked import unchecked
from judge.evidence.context import Collector

_RESULTS = (
    base_health,
    regressions,
    fixed_base_tests,
    acceptance_tests,
    cross_examination,
    model_tests,
    examples,
    scripts,
    expectations,
    own_ci,
    red_base,
    dropped_tests,
    traces,
    integrity,
    suite_size,
)
_VALUES = (differences, search, unchecked, costs)
STAGES: tuple[tuple[Collector, ...], ...] = (_RESULTS, _VALUES)
AFTER_RANKING: tuple[Collector, ...] = (spare_tests,)
