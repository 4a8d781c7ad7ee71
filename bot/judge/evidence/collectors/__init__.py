"""Each collector reads runs and gives facts or other observations. To add one, list it here."""

from judge.evidence.collectors.acceptance import acceptance
from judge.evidence.collectors.base_health import base_health
from judge.evidence.collectors.costs import costs
from judge.evidence.collectors.dropped_tests import dropped_tests
from judge.evidence.collectors.expectations import expectations
from judge.evidence.collectors.integrity import integrity
from judge.evidence.collectors.mended_tests import mended_tests
from judge.evidence.collectors.own_ci import own_ci
from judge.evidence.collectors.red_base import red_base
from judge.evidence.collectors.regressions import regressions
from judge.evidence.collectors.spare_tests import spare_tests
from judge.evidence.collectors.suite_size import suite_size
from judge.evidence.collectors.traces import traces
from judge.evidence.collectors.unchecked import unchecked
from judge.evidence.context import Collector
from judge.evidence.trials.table import table

_RESULTS = (
    base_health,
    regressions,
    mended_tests,
    acceptance,
    expectations,
    own_ci,
    red_base,
    dropped_tests,
    traces,
    integrity,
    suite_size,
    table,
)
_VALUES = (unchecked, costs)
STAGES: tuple[tuple[Collector, ...], ...] = (_RESULTS, _VALUES)
AFTER_RANKING: tuple[Collector, ...] = (spare_tests,)
