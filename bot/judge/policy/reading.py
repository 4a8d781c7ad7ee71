"""Facts from reading the changed code."""

from judge.policy.phrases import quoted
from judge.policy.rules import Catalogue, Rule
from judge.prose import code, count, listing, place
from judge.types.facts import Fact

_NEEDLESS = Rule("needless-code", needs_a_look=True, repairable=True)
_PARAMETER_CHANGES = {
    "removed": "{name} loses its parameter {parameter}",
    "moved": "{name} takes {parameter} in another position",
    "required": "{name} requires {parameter}",
    "restricted": "{name} takes {parameter} in fewer ways",
}


def _with_the_rest(shown: list[str], fact: Fact, most: int = 3) -> str:
    """A fact holds only the first few of its `count` items."""
    return listing(shown[:most] + [""] * (fact.values["count"] - len(shown[:most])), most)


def _api_break(fact: Fact) -> str:
    said = []
    for each in fact.values["breaks"]:
        form = _PARAMETER_CHANGES[each["change"]] if each["parameter"] else "{name} is gone"
        said.append(form.format(name=code(each["name"]), parameter=code(each["parameter"])))
    return f"Breaks the public interface, which the issue does not ask for: {_with_the_rest(said, fact)}"


def _named(fact: Fact) -> str:
    names = _with_the_rest([code(name) for name in fact.values["names"]], fact, 5)
    return f"{names} ({place(fact.path, fact.line)}, {count(fact.values['lines'], 'line')})"


def _copied(fact: Fact) -> str:
    values = fact.values
    original = f"{code(values['original'])} ({place(values['original_path'], values['original_line'])})"
    return f"Copies code that exists: {_named(fact)}. Call {original} instead"


def _findings(fact: Fact) -> str:
    said = [f"{place(each['path'], each['line'])}: {each['message'].rstrip('.')}" for each in fact.values["findings"]]
    more = fact.values["count"] - len(said)
    return "; ".join([*said, count(more, "more finding")] if more else said)


def _tangled(fact: Fact) -> str:
    values = fact.values
    paths = f"{values['after']} paths through it" + (f", up from {values['before']}" if values["before"] else "")
    return f"{code(values['function'])} ({place(fact.path, fact.line)}) has {paths}. Split it into steps"


FACTS: Catalogue = {
    "security-finding": (
        Rule("security", holds=True),
        lambda f: f"{place(f.path, f.line)}: {f.values['message'].rstrip('.')}",
    ),
    "unanalysed": (
        Rule("unanalysed", holds=True),
        lambda f: f"{quoted(f.values['files'])} could not be parsed, so its security was not checked",
    ),
    "api-break": (Rule("api-break", holds=True, repairable=True), _api_break),
    "security-doubt": (Rule("security", needs_a_look=True, repairable=True), _findings),
    "no-analyser": (
        Rule("unanalysed", needs_a_look=True),
        lambda f: f"No analyser reads {quoted(f.values['files'])}, so only secrets and calls like `eval` were sought",
    ),
    "unused-code": (_NEEDLESS, lambda f: f"Nothing uses {_named(f)}. Remove what the fix does not need"),
    "needless-layers": (_NEEDLESS, lambda f: f"Adds layers that do little: {_named(f)}. Write the fix without them"),
    "copied-code": (_NEEDLESS, _copied),
    "unreachable-code": (
        _NEEDLESS,
        lambda f: f"{count(f.values['lines'], 'line')} can never run, from {place(f.path, f.line)}. Remove them",
    ),
    "tangled": (Rule(repairable=True), _tangled),
    "lint-finding": (Rule(repairable=True), _findings),
}
