"""Facts about how well tests check a change, and what it costs to run."""

from judge.policy.phrases import quoted
from judge.policy.rules import Catalogue, Rule
from judge.prose import code, count, listing, name, place
from judge.types.facts import Fact


def _unchecked(fact: Fact) -> str:
    condition = f"{code(fact.values['condition'], 80)} at {place(fact.path, fact.line)}"
    if fact.values["why"] == "unreached":
        return f"no test reaches {condition}"
    tests = (
        "the one test that reaches it" if fact.values["tests"] == 1 else f"all {fact.values['tests']:,} that reach it"
    )
    passes = "passes" if fact.values["tests"] == 1 else "pass"
    return f"no test notices if {condition} is {fact.values['tried']}: {tests} still {passes}"


def _conditions_checked(fact: Fact) -> str:
    values = fact.values
    if not values["changed"]:
        return "it changes no condition"
    notes = {"unchecked": "unchecked", "excused": "defensive or without effect", "untried": "not tried"}
    rest = listing([f"{values[key]:,} {note}" for key, note in notes.items() if values[key]])
    noticed = f"{values['noticed']:,} of {count(values['changed'], 'changed condition')}"
    return f"a test fails when flipping or dropping {noticed}" + (f" ({rest})" if rest else "")


def _on_input(fact: Fact) -> str:
    return f"on {code(fact.values['input'], 80)}" if fact.values["input"] else "on the issue's example"


def _other(fact: Fact) -> str:
    return name(fact.values["against"]) if fact.values.get("against") else "the base"


def _growth(fact: Fact) -> str:
    own, other = fact.values["growth"], fact.values["other_growth"]
    return f"10× the items: {own:,g}× the work" + (f"; {_other(fact)} takes {other:,g}×" if other else "")


def _costs_more(fact: Fact) -> str:
    where = f"{_on_input(fact)}, most of it at {place(fact.path, fact.line)}"
    if fact.values["kind"] == "work":
        grown = ", with the input grown" if fact.values["growth"] else ""
        return f"it does {fact.values['times']:,g}× the work of the base for the same result{grown} ({where})"
    lead = "the issue asks for speed, and its work still grows steeply. " if fact.values["kind"] == "stays" else ""
    return f"{lead}{_growth(fact)} ({where})"


def _cost_measured(fact: Fact) -> str:
    inputs = f"work counted on {count(fact.values['inputs'], 'input')}"
    if not fact.values["growth"]:
        return f"{inputs}: {fact.values['times']:,g}× the base's {_on_input(fact)}"
    return f"{inputs}. {_growth(fact)} ({_on_input(fact)})"


_NOT_DONE = {"conditions": "its changed conditions were not flipped", "cost": "its work was not counted"}

FACTS: Catalogue = {
    "costs-more": (Rule("costs-more", needs_a_look=True, demotes=True, repairable=True), _costs_more),
    "unchecked": (Rule("unchecked", needs_a_look=True, repairable=True), _unchecked),
    "unexercised": (
        Rule("unexercised"),
        lambda f: (
            f"The new tests run {f.values['lines_run']} of its {count(f.values['lines_changed'], 'changed line')}; "
            f"not {quoted(f.values['places'])}"
        ),
    ),
    "costs-less": (Rule("costs-less"), lambda f: f"it is faster, as the issue asks. {_growth(f)} ({_on_input(f)})"),
    "conditions-checked": (Rule(), _conditions_checked),
    "cost-measured": (Rule(), _cost_measured),
    "not-measured": (Rule(), lambda f: f"{_NOT_DONE[f.values['what']]}: {f.values['why']}"),
}
