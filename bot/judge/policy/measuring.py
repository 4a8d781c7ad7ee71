"""Facts about how well tests check a change, and what it costs to run."""

from judge.policy.phrases import quoted
from judge.policy.rules import Catalogue, Rule
from judge.prose import count

FACTS: Catalogue = {
    "unexercised": (
        Rule("unexercised"),
        lambda f: (
            f"The new tests run {f.values['lines_run']} of its {count(f.values['lines_changed'], 'changed line')}; "
            f"not {quoted(f.values['places'])}"
        ),
    ),
}
